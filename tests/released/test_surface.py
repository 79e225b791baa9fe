from pathlib import Path

import pytest

from tests.released.surface import surface


@pytest.mark.parametrize("release", sorted(Path(__file__).parent.glob("*.txt")), ids=lambda path: path.stem)
async def test_all_that_a_release_offered_is_still_offered(loom, release):
    assert sorted(set(release.read_text().splitlines()) - await surface(loom)) == []
