"""The words that mail programs write, in the languages that they write them in."""

import re


def _any_of(listed: str) -> str:
    phrases = sorted((" ".join(phrase.split()) for phrase in listed.split(",")), key=len, reverse=True)
    return "|".join(map(re.escape, phrases))


def _roles(**listed: str) -> dict[str, str]:
    return {" ".join(name.split()).casefold(): role for role, names in listed.items() for name in names.split(",")}


# The labels in the block of headers above an older mail.
LABELS = _roles(
    sender="""from, von, de, da, van, från, fra, frá, od, lähettäjä, feladó, kimden, gönderen, de la, dari, từ, от,
        от кого, від, από, מאת, من, 发件人, 寄件者, 寄件人, 差出人, 送信者, 送信元, 보낸 사람, 보낸사람""",
    date="""sent, date, gesendet, datum, envoyé, envoyé le, enviado, enviado el, enviada, enviada em, fecha, data,
        inviato, verzonden, skickat, sendt, dato, wysłano, wysłane, odesláno, odoslané, lähetetty, päivämäärä,
        elküldve, küldve, dátum, gönderildi, tarih, trimis, dikirim, đã gửi, отправлено, дата, надіслано, στάλθηκε,
        ημερομηνία, נשלח, תאריך, تم الإرسال, التاريخ, 发送时间, 日期, 时间,
        寄件日期, 送信日時, 日付, 日時, 보낸 날짜, 날짜""",
    to="""to, an, à, a, pour, para, aan, till, til, do, komu, vastaanottaja, címzett, kime, către, kepada, đến, кому,
        προς, אל, إلى, 收件人, 收件者, 宛先, 받는 사람, 받는사람""",
    copy="cc, bcc, kopie, kopia, kopi, kopio, copie, cci, dw, másolat, bilgi, копия, копія, 抄送, 副本, 참조",
    subject="""subject, subj, betreff, objet, sujet, asunto, assunto, oggetto, onderwerp, ämne, emne, temat, předmět,
        predmet, aihe, tárgy, konu, subiect, subjek, chủ đề, тема, θέμα, נושא, الموضوع, 主题, 主旨, 件名, 제목""",
    other="reply-to, antwort an, répondre à, importance, priority, wichtigkeit, attachments, organization, sent by",
)

FOLDERS = _roles(
    sent="""sent, sent mail, sent items, sent messages, sent-mail, sentmail, gesendet, gesendete elemente,
        gesendete objekte, gesendete nachrichten, envoyés, envoyé, messages envoyés, éléments envoyés, enviados,
        enviado, enviadas, elementos enviados, itens enviados, e-mails enviados, correio enviado, inviati, inviata,
        posta inviata, verzonden, verzonden items, verzonden berichten, skickat, skickade, skickade objekt, sendt,
        sendte, sendt post, sendte elementer, lähetetyt, wysłane, elementy wysłane, odeslané, odeslaná pošta,
        elküldött, elküldött elemek, elküldött levelek, gönderilmiş öğeler, gönderilmiş postalar, gönderilenler,
        trimise, terkirim, отправленные, надіслані, απεσταλμένα, נשלח, البريد المرسل, 已发送, 已发送邮件, 已发邮件,
        寄件備份, 送信済み, 送信済みアイテム, 送信済みメール, 보낸편지함, 보낸 편지함""",
    drafts="""drafts, draft, outbox, unsent messages, entwürfe, entwurf, postausgang, brouillons, brouillon, borradores,
        borrador, rascunhos, rascunho, bozze, bozza, concepten, utkast, kladder, kladd, luonnokset, wersje robocze,
        kopie robocze, koncepty, piszkozatok, taslaklar, ciorne, draf, черновики, чернетки, πρόχειρα, טיוטות, المسودات,
        草稿, 草稿箱, 下書き, 임시보관함, 임시 보관함""",
    spam="""spam, junk, junk mail, junk email, junk e-mail, bulk mail, junk-e-mail, spamverdacht, indésirables,
        courrier indésirable, pourriel, correo no deseado, no deseado, lixo eletrônico, lixo eletrónico,
        posta indesiderata, indesiderata, ongewenste e-mail, ongewenst, skräppost, søppelpost, uønsket mail,
        uønsket post, roskaposti, wiadomości-śmieci, nevyžádaná pošta, levélszemét, gereksiz e-posta, спам,
        нежелательная почта, ανεπιθύμητα, ספאם, 垃圾邮件, 垃圾郵件, 迷惑メール, 스팸함, 정크 메일""",
    trash="""trash, bin, deleted, deleted items, deleted messages, papierkorb, gelöscht, gelöschte elemente,
        gelöschte objekte, corbeille, éléments supprimés, papelera, elementos eliminados, lixeira, lixo,
        itens excluídos, itens eliminados, cestino, posta eliminata, prullenbak, verwijderde items, papperskorg,
        papperskorgen, borttaget, papirkurv, slettet post, slettede elementer, roskakori, poistetut, kosz,
        elementy usunięte, koš, odstraněná pošta, kuka, törölt elemek, çöp kutusu, silinmiş öğeler, sampah, корзина,
        удаленные, удалённые, кошик, κάδος, אשפה, المهملات, 已删除, 已删除邮件, 垃圾桶, ゴミ箱, 削除済みアイテム,
        휴지통""",
)

_WROTE = _any_of("""wrote, writes, schrieb, geschrieben, folgendes geschrieben, a écrit, escribió, ha scritto,
    escreveu, schreef, geschreven, het volgende geschreven, skrev, skrev följande, skrev følgende, kirjoitti, napisał,
    napisała, napisał(a), pisze, napsal, napsala, napsal(a), napísal(a), írta, ezt írta, yazdı, şunu yazdı, a scris,
    menulis, đã viết, написал, написала, написал(а), пишет, пише, έγραψε, כתב, כתבה, كتب, quoting, zitat von""")
WROTE = re.compile(
    rf"(?<!\w)(?:{_WROTE})(?!\w)|写道|寫道|のメール|書きました|(?:님이 )?작성(?:하였습니다)?", re.IGNORECASE
)
_ON = _any_of("on, at, am, le, el, il, il giorno, op, em, den, dne, dňa, dnia, w dniu, på, pada, în, vào")
# "On", before the date of an attribution.
ON = re.compile(
    rf"(?:{_ON}) |[在于於]",
    re.IGNORECASE,
)

ORIGINAL = re.compile(
    _any_of("""original message, original appointment, reply message, ursprüngliche nachricht, original-nachricht,
        originalnachricht, message d'origine, message original, mail original, mensaje original, mensagem original,
        messaggio originale, oorspronkelijk bericht, origineel bericht, ursprungligt meddelande, originalmeddelande,
        oprindelig meddelelse, opprinnelig melding, alkuperäinen viesti, oryginalna wiadomość, wiadomość oryginalna,
        původní zpráva, původní e-mail, eredeti üzenet, исходное сообщение, 原始邮件, 邮件原件, 原始郵件,
        元のメッセージ, 원본 메시지"""),
    re.IGNORECASE,
)
FORWARDED = re.compile(
    _any_of("""forwarded, inline attachment follows, weitergeleitet, transféré, réexpédié, reenviado, encaminhad,
        inoltrato, doorgestuurd, vidarebefordra, videresendt, välitetty, przekazan, přeposlan, továbbított,
        пересылаемое, пересланное, переадресованного, 转发, 轉寄, 転送, 전달된"""),
    re.IGNORECASE,
)
# Tags that gateways and lists add, such as [EXTERNAL], may stand before it.
FORWARD_SUBJECT = re.compile(
    r"(?:[\[({*<【]{1,3}[^\[\](){}*]{1,40}[\])}*>】]{1,3}[ :-]{0,3}|ext\w{0,6}[ :-]{1,3}){0,4}\[?"
    r"(?:fwd?|wg|tr|rv|enc|i|doorst|vb|vl|pd|ilt|пересл|转发|轉寄|転送|전달) ?[:：]|.*\(fwd\)$",
    re.IGNORECASE,
)

# How the warning starts that a company's gateway puts into all mail from outside.
GATEWAY_WARNING = re.compile(
    r"""\W{0,9}(?:(?:caution|warning|attention|notice|alert|achtung|vorsicht|let\ op|atención|precaución|attenzione)
        \W{1,9})?(?:
        (?:ext|external|externe?)(?:\ (?:e-?mail|sender|message))?(?:\ (?:warning|alert))?\W{0,9}$
      | external\ (?:e-?mail|sender|message)(?:\ (?:warning|alert))?\ ?[-–:.!*\]]
      | (?:external\W{1,9})?this\ (?:e-?mail|message)\ (?:has\ |was\ |is\ )?(?:originated|came|comes|sent|received)?
        \ ?(?:from\ )?(?:a\ sender\ |someone\ )?(?:outside|an\ (?:external|untrusted)\ (?:sender|source|e-?mail))
      | this\ is\ an\ external\ (?:e-?mail|message)
      | (?:you\ don.t|some\ people\ who\ received\ this\ message\ don.t)\ often\ get\ e-?mail\ from
      | diese\ (?:e-?mail|nachricht)\ (?:stammt|kommt|kam)\ von\ (?:außerhalb|einem\ externen)
      | (?:ce|cet)\ (?:e-?mail|courriel|message)\ provient\ (?:de\ l.extérieur|d.un\ expéditeur\ externe)
      | este\ (?:correo|mensaje)(?:\ electrónico)?\ (?:proviene|se\ originó)\ (?:de\ )?fuera
      | deze\ e-?mail\ (?:komt|is\ afkomstig)\ van\ buiten
    )""",
    re.IGNORECASE | re.VERBOSE,
)
# The advice that follows it.
GATEWAY_ADVICE = re.compile(
    r"(?i)\b(?:links?|attachments?|sender|phishing|suspicious|caution|organi[sz]ation|safe|why this is important"
    r"|anhänge|absender|liens|jointes|expéditeur|enlaces|remitente|bijlagen|afzender)\b"
)
