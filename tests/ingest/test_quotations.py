"""A sender's own words are parted from older mail, which keeps its own author and date."""

import pytest

from tests.support.samples import entries, mail

OLD = "Can you book the hall?"
SENT = "Tue, 10 Mar 2026 09:00:00 +0100"
SAM = "Sam Rivera <sam@example.com>"
ATTRIBUTIONS = [
    f"On Mon, Mar 9, 2026 at 2:02 PM {SAM} wrote:",
    "On Mon, Mar 9, 2026 at 2:02 PM Sam Rivera <\nsam@example.com> wrote:",
    f"On Mon, 9 Mar 2026 at 14:02, {SAM}\nwrote:",
    f"    On Monday, March 9, 2026 at 02:02:11 PM GMT+1, {SAM} wrote:  ",
    "On 3/9/26 2:02 PM, Sam Rivera wrote:",
    'On 09/03/2026 14:02, "Sam Rivera" <sam@example.com<mailto:sam@example.com>> wrote:',
    f"---- On Mon, 09 Mar 2026 14:02:00 +0100 {SAM} wrote ----",
    f"Am 09.03.2026 um 14:02 schrieb {SAM}:",
    f"{SAM} schrieb am Mo., 9. März 2026, 14:02:",
    f"{SAM} hat am 09.03.2026 14:02 CET geschrieben:",
    f"Le lun. 9 mars 2026 à 14:02, {SAM} a écrit\u00a0:",
    "El lun, 9 mar 2026 a las 14:02, Sam Rivera (<sam@example.com>) escribió:",
    f"Il giorno lun 9 mar 2026 alle ore 14:02 {SAM} ha scritto:",
    f"Em seg., 9 de mar. de 2026 às 14:02, {SAM} escreveu:",
    f"Op ma 9 mrt 2026 om 14:02 schreef {SAM}:",
    f"Den mån 9 mars 2026 kl 14:02 skrev {SAM}:",
    f"man. 9. mar. 2026 kl. 14:02 skrev {SAM}:",
    "W dniu 9.03.2026 o 14:02, Sam Rivera pisze:",
    f"пн, 9 мар. 2026 г. в 14:02, {SAM}:",
    f"2026年3月9日(月) 14:02 {SAM}:",
    f"{SAM} 于2026年3月9日周一 14:02写道：",
    f"2026-03-09 14:02 GMT+01:00 {SAM}:",
]
BLOCKS = [
    f"________________________________\nFrom: {SAM}\nSent: Monday, March 9, 2026 2:02 PM\nTo: Ann\nSubject: Hall",
    "-----Original Message-----\nFrom: Sam Rivera [mailto:sam@example.com]\nSent: 09 March 2026 14:02\n"
    "To: Ann; Bo;\nCy\nCc: Di\nSubject: Hall\nImportance: High",
    f"*From:* {SAM}\n*Sent:* Monday, March 9, 2026 2:02 PM\n*To:* Ann\n*Subject:* Hall",
    f"From: {SAM}\n\nDate: Monday, 9 March 2026 at 14:02\n\nTo: Ann\n\nSubject: Hall",
    f"-------- Original Message --------\nSubject: Hall\nDate: Mon, 9 Mar 2026 14:02:00 +0100\nFrom: {SAM}\nTo: Ann",
    f"De\u00a0: {SAM}\nEnvoyé\u00a0: lundi 9 mars 2026 14:02\nÀ\u00a0: Ann\nObjet\u00a0: Salle",
    f"Von: {SAM}\nGesendet: Montag, 9. März 2026 14:02\nAn: Ann\nBetreff: Saal",
    f"Fra: {SAM}\nSendt: mandag 9. mars 2026 14:02\nTil: Ann\nEmne: Sal",
    f"От: {SAM}\nОтправлено: 9 марта 2026 г. 14:02\nКому: Ann\nТема: Зал",
    f"差出人: {SAM}\n送信日時: 2026年3月9日 14:02\n宛先: Ann\n件名: 会場",
    f"Saatja: {SAM}\nSaadetud: 09.03.2026 14:02\nAdressaat: Ann\nTeema: Saal",
    '>>> "Sam Rivera" <sam@example.com> 03/09/26 02:02PM >>>',
    # Lotus Notes
    "\n\nSam Rivera\n03/09/2026 02:02 PM\nTo: Ann Lee/HOU/ACME@ACME, Bo \nPark/HOU/ACME@ACME\ncc:  \nSubject: Hall",
    "\tSam Rivera@ACME\n\t03/09/2026 02:02 PM\n\t\t \n\t\t To: Ann Lee/HOU/ACME@ACME\n\t\t cc: \n\t\t Subject: Hall",
    '"Sam Rivera" <sam@example.com> on 03/09/2026 02:02:33 PM\n'
    "Please respond to <sam@example.com>\nTo: Ann\ncc:\nSubject: Hall",
    f"{SAM} on 03/09/2026 \n02:02:33 PM\nTo: Ann\ncc:\nSubject: Hall",
    "From: Sam Rivera/ACME@acmeXgate on 03/09/2026 02:02 PM\nTo: Ann\ncc:  \n\nSubject: Hall",
    "   From:  Sam Rivera @ ACME                 03/09/2026 02:02 PM\n\t\n\nTo: Ann\ncc:  \nSubject: Hall",
    "\tSam Rivera/ACME@acmeXgate 03/09/2026 02:02 PM \t   To: Ann Lee/HOU/ACME@ACME  cc:   Subject: Hall",
    "|------+------------>\n|      | Sam Rivera |\n|      | 03/09/2026 |\n|      | 02:02 PM   |\n"
    "|------+------------>\n  >-------------------|\n"
    "  |  To: Ann Lee      |\n  |  cc:              |\n  |  Subject: Hall    |",
    "Sam Rivera\nSent by: Bo Park\n03/09/2026 02:02 PM\n\nTo: Ann\ncc: Bo\nSubject: Hall",
    "    Sam Rivera\n    <sam@example.com>       To:     Ann Lee\n    03/09/2026 02:02 PM     cc:\n"
    "                            Subject:     Hall",
    "From:\tSam Rivera/Oslo/Acme\nTo:\tAnn Lee/Oslo/Acme@Acme\nDate:\t09.03.2026 14:02\nSubject:\tHall",
    "Sam Rivera/Oslo/Acme\n09.03.2026 14:02\n\nTo\nAnn Lee/Oslo/Acme@Acme\ncc\n\nSubject\nHall",
]


def read(body, subject="Re: Hall"):
    found = entries("a.eml", mail(body, Date=SENT, Subject=subject))
    return [(one.kind, one.author, one.time and f"{one.time:%d %b %H:%M}", one.text) for one in found]


OWN = ("mail", "Ann Lee", "10 Mar 09:00", "Booked.\n\nAnn")
QUOTED = ("quoted", "Sam Rivera", "09 Mar 14:02", OLD)


@pytest.mark.parametrize("intro", ATTRIBUTIONS + BLOCKS)
def test_older_mail_with_no_marks(intro):
    assert read(f"Booked.\n\nAnn\n\n{intro}\n\n{OLD}") == [OWN, QUOTED]


@pytest.mark.parametrize("intro", ATTRIBUTIONS)
def test_older_mail_with_marks_above_below_or_inside(intro):
    marked = "\n".join(f"> {line}" for line in f"{intro}\n\n{OLD}".split("\n"))
    for body in (f"Booked.\n\nAnn\n{intro}\n> {OLD}", f"{intro}\n\n> {OLD}\n\nBooked.\n\nAnn", f"{OWN[3]}\n\n{marked}"):
        assert read(body) == [OWN, QUOTED]


@pytest.mark.parametrize(
    "text",
    [
        "Your train:\nFrom: Berlin\nTo: Paris\nDate: 3 May",
        "On Monday the landlord wrote:\nrent goes up.\nWhat do we do?",
        "Meeting on 3 March 2026 at 14:00 with Bo <bo@example.com>:\nbring the keys",
        "Please send this:\n\nTo: the board\nSubject: Budget\n\nand tell me when it is out.",
        "Here is what I forwarded:\nthe lease and the plan",
        "---- Agenda ----\n1. Budget",
        "This email is from Bo's external auditor. Can you open the attachments?",
        "Date: 3 May 2026 14:00\nSubject: Algebra\nRoom: 4",
    ],
)
def test_prose_that_only_looks_like_an_intro_stays_the_authors(text):
    assert [one[3] for one in read(text)] == [text]


def test_each_mail_of_a_chain_has_its_own_author():
    earliest = "On 2 Mar 2026, at 08:15, Bo Park <bo@example.com> wrote:\n> We need a hall."
    assert read(f"Booked.\n\nAnn\n\n{BLOCKS[0]}\n\n{OLD}\n\n{earliest}") == [
        OWN,
        QUOTED,
        ("quoted", "Bo Park", "02 Mar 08:15", "We need a hall."),
    ]


@pytest.mark.parametrize(
    ("subject", "intro"),
    [
        ("[EXTERNAL] FW: Hall", BLOCKS[0]),
        ("*EXT* WG: Saal", BLOCKS[6]),
        ("TR : Salle", BLOCKS[5]),
        (
            "Hall",
            f"---------- Forwarded message ---------\nFrom: {SAM}\nDate: Mon, Mar 9, 2026 at 2:02 PM\nSubject: Hall",
        ),
        (
            "Hall",
            f"Anfang der weitergeleiteten Nachricht:\n\nVon: {SAM}\nBetreff: Saal\nDatum: 9. März 2026 um 14:02:00 MEZ",
        ),
        ("Hall", f"------------ Forwarded by Ann Lee/HOU/ACME on 03/10/2026 \n08:59 AM ------------\n{BLOCKS[12]}"),
    ],
)
def test_a_forward_keeps_its_own_author_and_date(subject, intro):
    assert read(f"Booked.\n\nAnn\n\n{intro}\n\n{OLD}", subject) == [OWN, ("forwarded", *QUOTED[1:])]


def test_a_forward_with_no_readable_date_does_not_borrow_one():
    assert read(f"FYI\n\n---- Forwarded message ----\nFrom: Bo\n\n{OLD}")[1] == ("forwarded", "Bo", None, OLD)


def test_signed_answers_inside_a_quotation_are_the_authors():
    own, quoted = read(f"See below.\n\n{BLOCKS[0]}\n\n{OLD}\n[AL] Done, for 4,200 euros.")
    assert (own[3], quoted) == ("See below.\n\n[AL] Done, for 4,200 euros.", QUOTED)


@pytest.mark.parametrize(
    "body",
    [
        "CAUTION: This email originated from outside of the organization. Do not click links or open\n"
        "attachments unless you recognize the sender and know the content is safe.\n\n{}",
        "You don't often get email from ann@example.com. Learn why this is important\n\n[EXTERNAL]\n\n{}",
        "ACHTUNG: Diese E-Mail stammt von außerhalb. Öffnen Sie keine Anhänge.\n{}",
        "{}\n\n*** External email: use caution with links ***",
    ],
)
def test_a_gateways_warning_is_kept_but_is_not_the_authors(body):
    (found,) = entries("a.eml", mail(body.format("The hall is booked.")))
    assert found.text == "The hall is booked."
    assert found.mail.quoted.split() == body.format("").split()


@pytest.mark.parametrize(
    ("sent", "time"),
    [
        ("Friday, March 6, 2026 12:00:05 PM (UTC-05:00) Eastern Time (US & Canada)", "2026-03-06T12:00:05-05:00"),
        ("Friday, July 4, 2025 12:00:05 PM (UTC-05:00) Eastern Time (US & Canada)", "2025-07-04T12:00:05-04:00"),
        ("Freitag, 6. März 2026 12:00:05 (UTC+01:00) Amsterdam, Berlin, Bern, Rom", "2026-03-06T12:00:05+01:00"),
        ("vendredi 6 mars 2026 12:00:05 (UTC-03:30) Terre-Neuve", "2026-03-06T12:00:05-03:30"),
        ("Fri, 6 Mar 2026 12:00:05 +0000 (UTC)", "2026-03-06T12:00:05+00:00"),
    ],
)
def test_a_forward_whose_date_ends_in_outlooks_name_for_a_zone(sent, time):
    body = f"FYI\n\nFrom: Otto <o@example.com>\nSent: {sent}\nTo: Ann\nSubject: Rent\n\nIt is due."
    found = entries("a.eml", mail(body, Subject="FW: Rent", Date="Mon, 9 Mar 2026 11:00:00 +0100"))
    assert (found[1].author, found[1].time.isoformat()) == ("Otto", time)
