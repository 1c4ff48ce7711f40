"""Negations and opposite words, to which overlap and similarity are blind."""

import re

from retrieval.text.words import fold, stem

_NEGATION = re.compile(
    r"\b(?:not(?! only)|never|cannot|without|none|neither|nor|nobody|nothing|unable|fails? to|failed to|lacks?|absence"
    r"|nao(?! so)|nunca|jamais|sem|nem|nenhuma?|ninguem|nada)\b|n['’]t\b"
)
_OPPOSITES = {
    "en": """increase,rise,rose,grow,grew,raise/decrease,fall,fell,drop,reduce,reduction,decline,cut
        more,most/less,fewer,least high,higher,highest/low,lower,lowest before,prior/after above/below
        maximum/minimum cheap,cheaper,affordable,inexpensive/expensive,costly easy,simple/hard,difficult,complex
        accept,approve,agree/reject,refuse,deny,decline allow,permit/forbid,forbidden,prohibit,ban
        include/exclude,except required,mandatory/optional first/last early,earlier/late,later
        new,newest,latest/old,oldest large,larger,big/small,smaller long,longer/short,shorter open/close
        start,begin/end,finish buy,bought/sell,sold win,won,gain,profit/lose,lost,loss pass,succeed/fail
        fast,quick/slow good,better,best/bad,worse,worst add/remove import/export inside,indoor/outside,outdoor
        always/never enable/disable hot,warm/cold,cool positive/negative public/private manual/automatic
        internal/external gross/net left/right north/south east/west presence/absence,lack""",
    "pt": """aumentar,aumento,subir,subiu,crescer,alta/diminuir,cair,caiu,caíram,reduzir,redução,queda,recuar
        mais/menos maior/menor alto/baixo antes/depois acima/abaixo máximo/mínimo barato/caro fácil/difícil
        aceitar,aprovar/rejeitar,recusar,negar,reprovar permitir,liberar,autorizar/proibir,vedar,reter,retido,bloquear
        incluir,inclusive/excluir,exceto obrigatório/opcional,facultativo primeiro/último cedo,adiantar/tarde,atrasar
        novo/antigo,velho grande/pequeno longo/curto abrir,aberto/fechar começar,iniciar/terminar,encerrar
        comprar/vender ganhar,lucro/perder,prejuízo rápido/lento melhor,bom/pior,ruim entrar/sair importar/exportar
        dentro/fora sempre/nunca quente/frio positivo/negativo público/privado manual/automático interno/externo
        bruto/líquido esquerda/direita norte/sul""",
}
_NEGATING_PREFIXES = ("un", "in", "im", "dis", "des", "non", "ir", "il")
_SHORTEST_NEGATED = 4


def _table(language: str) -> dict[str, set[str]]:
    table: dict[str, set[str]] = {}
    for pair in fold(_OPPOSITES[language]).split():
        one, other = ({stem(word, language) for word in side.split(",")} for side in pair.split("/"))
        for side, against in ((one, other), (other, one)):
            for term in side:
                table.setdefault(term, set()).update(against - side)
    return table


_TABLES = {language: _table(language) for language in _OPPOSITES}


def is_negated(text: str, language: str) -> bool:
    folded = fold(text)
    return bool(_NEGATION.search(folded) or (language == "en" and re.search(r"\bno\b", folded)))


def has_opposite(claimed: set[str], said: set[str], language: str) -> bool:
    """Whether a stem that only the claim has is the opposite of one that only the evidence has."""
    replaced = said - claimed
    for term in claimed - said:
        negated = {prefix + term for prefix in _NEGATING_PREFIXES}
        negated |= {term.removeprefix(prefix) for prefix in _NEGATING_PREFIXES}
        opposites = {other for other in negated if min(len(other), len(term)) >= _SHORTEST_NEGATED}
        if replaced & (opposites | _TABLES[language].get(term, set())):
            return True
    return False
