"""Wording that tells what kind of document a text is: a record, an edition, or something passed on."""

import re

from retrieval.text.patterns import any_word
from retrieval.text.words import FUNCTION_WORDS, fold, words

# The line that a mail program puts above a message that it quotes, and the prefix that it gives the subject.
QUOTED_MESSAGE = r"(?:forwarded|original) message|mensagem (?:original|(?:re)?encaminhada)"
FORWARD_PREFIX = r"fwd?|enc|encaminhad[oa]"
FORWARDED = re.compile(rf"\s*(?:{FORWARD_PREFIX}|copy of|cópia de)\b", re.IGNORECASE)
QUOTING = re.compile(
    rf"^ ?>|\b(?:wrote|escreveu) ?:|{QUOTED_MESSAGE}"
    r"|\b(?:forwarding|pasting|quoting|repassando|encaminhando|colando|copiando)\b",
    re.IGNORECASE | re.MULTILINE,
)
# Matches words for documents that report on one occasion or period.
RECORD = re.compile(
    r"\b(?:minutes|meeting|report|results?|review|budget|forecast|invoice|summary|closing|newsletter|incident"
    r"|ata|reuniao|relatorio|resultados?|balanco|orcamento|previsao|fatura|resumo|fechamento|boletim)\b"
)
_VERSION_WORDS = frozenset("v version versao rev revision revisao edition edicao draft".split())  # noqa: SIM905
_EDITION_WORDS = _VERSION_WORDS | {"new", "current", "final", "novo", "nova", "atual", "vigente"}
# Words of a title that tell the kind of document and not its subject.
KINDS_OF_DOCUMENT = _VERSION_WORDS | frozenset(
    """policy policies guide guidelines handbook manual faq note notes memo notice rules procedure standard
    update updated reminder announcement chat thread channel email mail message re fw fwd old new final
    current previous revised archived copy team staff employee company general internal official overview
    about hr it program poster politica guia norma normas regras regulamento procedimento nota aviso lembrete
    comunicado conversa grupo canal mensagem enc res antiga antigo nova novo atual vigente revisada
    atualizacao copia equipe geral interna interno oficial sobre rh ti programa cartaz
    """.split()  # noqa: SIM905
)

# The patterns below match folded text.
MEETING = any_word(
    """meetings? mtg calls? syncs? stand-?ups? sessions? retro(?:spective)?s? kick-?off assembly
    reuni(?:ao|oes) assembleias? encontros? sess(?:ao|oes) retrospectivas? plenarias?"""
)
MINUTES = r"(?<!\d )(?<!\d)\bminutes\b|" + any_word("meeting_notes atas? memoria_d[ae]_reuniao")
# Those who meet.
BODY = any_word(
    """board council committee team group wg tsc sig senate directors faculty department
    conselho comite comissao diretoria colegiado equipe time grupo nucleo departamento camara"""
)
POLICY = any_word(
    """polic(?:y|ies) handbook bylaws regulations? code_of_conduct statutes?
    politicas? regulamentos? regimento estatuto normas? codigo_de_(?:conduta|etica)"""
)
DRAFT = any_word("drafts? wip rascunhos? minutas?")
# In a title these often name the subject ("Backup policy"), so they count only where they are set apart.
ARCHIVED = any_word(
    """archived? archives backups? bak bkp old copy deprecated obsolete outdated superseded
    antig[oa]s? arquivad[oa]s? arquivo_morto copia obsolet[oa]s? revogad[oa]s?"""
)
TEMPLATE = any_word("templates? modelos?")
# Matches the words before the number of a law, or of a part of a text.
NUMBERED_PART = re.compile(
    "(?:§|"
    + any_word(
        """articles? sections? paragraphs? clauses? chapters? pages? steps? art artigos? paragrafos? incisos?
        secao capitulo clausula pagina passo lei complementar decreto portaria resolucao"""
    )
    + r")\.? ?(?:n[o.]+ ?)?$"
)


def title_subject(title: str) -> frozenset[str]:
    """The words that two editions' titles share: all but those such as "old", "copy" and "v2"."""
    bare = re.sub(rf"{ARCHIVED}|{DRAFT}|\b(?:v|rev|version|versao|revisao)\W*[\d.]+", " ", fold(title))
    return frozenset(words(bare)) - FUNCTION_WORDS - _EDITION_WORDS
