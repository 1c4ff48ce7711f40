"""The wording that linking reads, in Portuguese and English."""

import re
from functools import partial

from retrieval.text.words import fold

_SPEAKER = re.compile(
    r"(?:\[?\d\d?:\d\d\]? )?@?(?P<name>[^\W\d][\w.]*(?: [A-ZÀ-Ý]\w+)?)(?: \(\d\d?:\d\d\))?: "
)
_LEAD_IN = re.compile(
    r"(?:(?:hi|hey|hello|dear|oi|olá|prezad[oa]s?|car[oa]s?|bom dia|boa tarde),?(?: \w+){0,2}[,:!] "
    r"|(?:team|all|folks|guys|everyone|fyi|btw|well|so|yes|ok|reminder|note|update|actually"
    r"|gente|pessoal|galera|colegas|olha|então|sim|lembrete|aviso|atenção)[,:!] |(?:fyi|btw) "
    r"|(?:according to|as far as|if i re\w+|if memory|from what i|segundo|de acordo com|pelo que"
    r"|se não me) [^,]+, "
    r"|(?:[\w'’,]+ ){0,12}?(?:heard|think|believe|said|says|told me|confirm(?:ed|s|ing)?|concluded|found|sure"
    r"|remember|reminder|checked|learn(?:ed|t)) that "
    r"|(?:they|people) (?:say|are saying) (?:that )?|(?:word is|rumou?r has it|apparently),? (?:that )?"
    r"|(?:est[aã]o? |t[aã]o |andam )(?:dizendo|falando|comentando) que "
    r"|i (?:heard|think|believe|guess) |(?:i['’]m )?pretty sure |as far as i know,? "
    r"|(?:[\w,]+ ){0,6}?(?:ouvi|ouvi dizer|acho|diz|dizem|disse|disseram|falaram|falar pr[oa] \w+|confirm\w+"
    r"|verific\w+|concluiu|lembr\w+|parece|inform\w+|soube) que |(?:pelo )?que eu (?:saiba|sei|lembro),? )+",
    re.IGNORECASE,
)
_TRAILER = re.compile(
    r", (?:according to|i think|i guess|i believe|i heard|as far as|if i remember|that['’]s all|right\b"
    r"|(?:i['’]m )?(?:pretty|almost|fairly|quite) (?:sure|certain)|(?:tenho )?quase certeza"
    r"|segundo |de acordo com|conforme [oa]s? |pelo que|que eu saiba|se não me engano|me falaram"
    r"|acho\b|eu acho|né\b|(?:\w+ ){1,5}(?:told me|said|ouviu|contou|disse|falou)\b).*",
    re.IGNORECASE,
)
_NEGATION = re.compile(
    r"\b(?:not|no(?! (?:more|less|later|fewer))|never|cannot|nobody|none|nothing)\b|n['’]t\b"
)
_NEGACAO = re.compile(r"\b(?:nao|nunca|nenhuma?|ninguem|jamais|nada)\b")
_DO_NOT = re.compile(
    r"\b(?:(?:do|does|did)(?: not|n['’]t)|no longer|not|never|não|nunca|jamais) ", re.IGNORECASE
)
_NENHUM = re.compile(r"\bnenhuma?\b")
_CONTRACTED = re.compile(r"\b(?:(can)(?:not|['’]t)|(wo)n['’]t|(\w+)n['’]t)\b", re.IGNORECASE)
WITHOUT = re.compile(r"\b(?:without|free of|exempt from|sem|isent[oa]s? de|livres? de) (?:an?y? |the )?(\w+)")
ASKING = re.compile(
    r"\?\W*$|\b(?:asked|asking|wonder(?:ed|ing)?|pergunt(?:ou|aram))(?: me)?"
    r" (?:if|whether|when|what|who|how|where|se|quando|qual|quem|quanto|onde|como)\b",
    re.IGNORECASE,
)
# "This edition replaces the others" is true of every edition.
ABOUT_ITSELF = re.compile(
    r"(?:this|est[ea]) (?:\w+ )?(?:supersedes|replaces|revokes|substitui|revoga)\b|ficam? revogad",
    re.IGNORECASE,
)
# After a comma, these narrow what was said; anything else only adds to it.
NARROWING = re.compile(
    r", (?:unless|if|when|except|only|provided|for|in|on|at|per|salvo|exceto|se|caso|quando|desde que|somente"
    r"|apenas|só|para|em|n[oa]s?|por) (?!problem)"
)
_FREQUENCY = re.compile(
    r"\b(once|twice|uma vez|duas vezes) (?:an?|per|every|por|ao|a cada) (\w+)", re.IGNORECASE
)
_EVERY = re.compile(
    r"(?<!\bof )(?<!\bde )\b(?:every|tod[oa](?:s [oa]s)?) (week|month|year|semana|mês|ano)s?\b"
    r"(?!,? (?:on|n[oa]) )",
    re.IGNORECASE,
)
_HOURS_IN = {"day": 24, "dia": 24, "week": 168, "semana": 168}
_MONTHS_IN = {"month": 1, "mes": 1, "quarter": 3, "trimestre": 3, "semestre": 6, "year": 12, "ano": 12}
# A word of each kind says the opposite of a word of the other.
DENYING = re.compile(
    r"\b(?:cancel+(?:ed|ad[oa]s?|ou|amos)|called off|forbidden|prohibited|banned|suspen(?:ded|s[oa]s?)"
    r"|optional|discontinued|rejected|denied|refused|closed|blocked|disabled|excluded|abolished|scrapped|voluntary"
    r"|(?:proibid|vedad|rejeitad|negad|recusad|reprovad|fechad|bloquead|desativad|excluid|extint|encerrad"
    r"|descontinuad|dispensad|facultativ)[oa]s?|opciona(?:l|is)|rejeitou|proibe|rejects?|bans?)\b"
)
AFFIRMING = re.compile(
    r"\b(?:allowed|permitted|mandatory|required|compulsory|approved|accepted|confirmed|open|enabled|included"
    r"|maintained|kept|going ahead|still|longer|may|must|can|ainda|podem?|devem?|precisam?|continuam?|aprovou"
    r"|(?:permitid|obrigatori|aprovad|aceit|confirmad|abert|liberad|incluid|mantid|autorizad|exigid)[oa]s?)\b"
)
PAST = re.compile(
    r"\b(?:was|were|had|rose|fell|grew|met|took|sold|spent|made|won|lost|came"
    r"|(?<!is )(?<!are )(?<!be )[a-z]{3,}ed|foi|foram|teve|tiveram|houve|fez"
    r"|[a-z]{2,}(?:ou|iu|eu|aram|eram|iram))\b"
)
# What stands before a figure that no longer holds, and before the date from which one does.
FORMER = re.compile(
    r"(?:,? \(?(?:instead of|rather than|up from|down from|previously|formerly|and not|(?<=, )not|no longer"
    r"|em vez d[eo]s?|ao invés d[eo]s?|e não(?: mais)?|não mais|antes(?: eram?)?)) $",
    re.IGNORECASE,
)
IN_FORCE_FROM = re.compile(
    r"\b(?:from|since|as of|effective|starting(?: on| in)?|a partir de|desde)(?: the| o)? $", re.IGNORECASE
)
FORWARDED = re.compile(r"\s*(?:fwd?|enc|encaminhad[oa]|copy of|cópia de)\b", re.IGNORECASE)
QUOTING = re.compile(
    r"^ ?>|\b(?:wrote|escreveu) ?:|(?:forwarded|original) message|mensagem (?:original|encaminhada)"
    r"|\b(?:forwarding|pasting|quoting|repassando|encaminhando|colando|copiando)\b",
    re.IGNORECASE | re.MULTILINE,
)
# Documents that tell of one occasion or period.
RECORD = re.compile(
    r"\b(?:minutes|meeting|report|results?|review|budget|forecast|invoice|summary|closing|newsletter|incident"
    r"|ata|reuniao|relatorio|resultados?|balanco|orcamento|previsao|fatura|resumo|fechamento|boletim)\b"
)
VERSION_WORDS = frozenset("v version versao rev revision revisao edition edicao draft".split())  # noqa: SIM905
# Words of a title that tell the kind of document and not its subject.
KINDS_OF_DOCUMENT = VERSION_WORDS | frozenset(
    """policy policies guide guidelines handbook manual faq note notes memo notice rules procedure standard
    update updated reminder announcement chat thread channel email mail message re fw fwd old new final
    current previous revised archived copy team staff employee company general internal official overview
    about hr it program poster politica guia norma normas regras regulamento procedimento nota aviso lembrete
    comunicado conversa grupo canal mensagem enc res antiga antigo nova novo atual vigente revisada
    atualizacao copia equipe geral interna interno oficial sobre rh ti programa cartaz
    """.split()  # noqa: SIM905
)


def speaker(sentence: str) -> str:
    """The label that opens a line of a chat or a transcript."""
    found = _SPEAKER.match(sentence)
    return found[0] if found else ""


def plainly(sentence: str, language: str) -> str:
    """What is asserted, without who says so or how sure they are."""
    lead_in = _LEAD_IN.match(sentence)
    doubts = lead_in and lead_in[0].endswith(("that ", "que ")) and is_negated(lead_in[0], language)
    if lead_in and not doubts:
        sentence = sentence[lead_in.end() :]
    if not any(map(str.isdigit, sentence)):  # beside an amount, "every month" is its rate
        sentence = _EVERY.sub(r"uma vez por \1" if language == "pt" else r"once a \1", sentence)
    return _FREQUENCY.sub(partial(_in_figures, language), _TRAILER.sub(".", sentence))


def _in_figures(language: str, frequency: re.Match[str]) -> str:
    """ "Twice a year" is "every 6 months", and "once a week" is "every 7 days"."""
    times, period = 1 if frequency[1].lower() in ("once", "uma vez") else 2, frequency[2]
    months = _MONTHS_IN.get(fold(period), 0) / times
    if months and months.is_integer():
        return f"a cada {months:.0f} meses" if language == "pt" else f"every {months:.0f} months"
    hours = _HOURS_IN.get(fold(period), 0) // times
    if hours == _HOURS_IN["week"]:
        return "a cada 7 dias" if language == "pt" else "every 7 days"
    if 0 < hours <= _HOURS_IN["day"]:
        return f"a cada {hours} horas" if language == "pt" else f"every {hours} hours"
    return f"{times} vezes por {period}" if language == "pt" else f"{times} times a {period}"


def is_negated(text: str, language: str) -> bool:
    return bool((_NEGACAO if language == "pt" else _NEGATION).search(fold(text)))


def denies(text: str, language: str) -> bool:
    """ "Not allowed" and "forbidden" both do; "not cancelled" does not."""
    return is_negated(text, language) != bool(DENYING.search(fold(text)))


def affirmed(text: str) -> str:
    """The sentence less its "not"; unchanged if it is negated some other way."""
    plain = _DO_NOT.sub("", text, 1)
    if plain != text:
        return _NENHUM.sub("qualquer", plain)
    return _CONTRACTED.sub(lambda found: "will" if found[2] else found[1] or found[3], text, 1)
