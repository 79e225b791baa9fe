import pytest


@pytest.fixture(autouse=True)
def no_first_run_notice(loom):
    """It would lie over the top of the pane."""
    loom.store.created = False
