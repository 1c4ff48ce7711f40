"""The closed classes of words that state a query: what to compute, how to compare, what to leave out."""

import re
from enum import StrEnum

from retrieval.tables.queries import Comparison, Period
from retrieval.text.patterns import any_word


class Cue(StrEnum):
    COUNT = "count"
    DISTINCT = "distinct"
    SUM = "sum"
    HOW_MUCH = "how much"
    AVERAGE = "average"
    GREATEST = "greatest"
    LEAST = "least"
    MOST = "most"  # of what follows it: "most expensive", "the most orders"
    FEWEST = "fewest"
    COMMONEST = "commonest"
    RAREST = "rarest"
    FIRST = "first"
    LAST = "last"
    SINGLE = "single"
    EACH = "each"
    BY = "by"
    NOT = "not"
    WITHOUT = "without"
    BLANK = "blank"
    NEGATIVE = "negative"
    POSITIVE = "positive"
    ZERO = "zero"
    WHO = "who"
    WHERE = "where"
    WHEN = "when"
    LIST = "list"
    SHARE = "share"  # a cell may hold one, but none is computed
    UNSUPPORTED = "unsupported"  # it asks for more than a query can say


# Matched in this order against the folded question. A word belongs to the first cue that has it.
CUES = [
    (cue, re.compile(any_word(wording)))
    for cue, wording in [
        (Cue.NOT, "other_than"),
        (Cue.LIST, "^compar[ae]"),  # the rows side by side
        (
            Cue.UNSUPPORTED,
            r"""median\w* difference diferenca ratio proportion proporcao why por_que(?!_mes) compar[ae]\w*
            versus vs than do_que around approximately roughly cerca_de aproximadamente ago atras rest
            restantes?
            (?:first|last|primeir[oa]|ultim[oa])_(?:week|quarter|half|semana|quinzena|trimestre|semestre)
            (?:second|third|segund[oa]|terceir[oa])(?=_(?:\w+est|most|m\w+or|mais))
            (?:above|below|acima|abaixo)(?=_(?:the_|da_)?(?:average|media))
            (?:percent\w*|share)_of_(?:the_)?total (?:percentual|porcentagem)_do_total""",
        ),
        (Cue.SHARE, "(?:what|which)_(?:percent\\w*|share|fraction)(?=_of) quantos_por_cento"),
        (Cue.HOW_MUCH, "how_much quanto(?!_tempo) qto"),
        (
            Cue.COUNT,
            """how_many how_often qt[oa]s quant[oa]s quanta (?:total_)?(?:number|no|count)_of(?!_the\b) count
            conte (?<!sem_)contar contagem (?:numero|quantidade|qtde?|n)(?:_total)?_de""",
        ),
        (
            Cue.DISTINCT,
            "different distinct unique diferentes distint[oa]s (?:types|kinds|tipos)(?=_(?:of|de))",
        ),
        (Cue.AVERAGE, "(?:on_)?average avg mean (?:em_)?medi[oa]"),
        (
            Cue.SUM,
            r"""(?:in_|no_)?total(?:s|led|ed)? totais totaliza\w* sum summed
            som(?:a|am|e|ar|ando|ad[oa]s?|atori[oa]) add(?:s|ed)?_(?:up|together) (?:al)?together combined
            overall ao_todo junt[oa]s c[oa]mes?_to all_in(?=_*$) all_told""",
        ),
        (
            Cue.LAST,
            """most_recent(?:ly)? latest newest last(?:_one)? ultim[oa]s? mais_(?:recente|nov[oa])s?
            por_ultimo""",
        ),
        (Cue.FIRST, "earliest oldest soonest first primeir[oa]s? mais_(?:antig[oa]s?|velh[oa]s?|cedo)"),
        (
            Cue.LEAST,
            """lowest smallest cheapest shortest lightest worst bottom min(?:imum|im[oa])? menor(?:es)?
            pior(?:es)? mais_(?:barat|baix|curt)[oa]s?""",
        ),
        (
            Cue.GREATEST,
            """(?:high|bigg|larg|great|long|heav[i]|prici|dear|costli|tall|busi|fast|deep|wid|b)est top peak
            max(?:imum|im[oa])? maior(?:es)? melhor(?:es)? mais_(?:alt|elevad)[oa]s?""",
        ),
        (Cue.COMMONEST, "most_(?:common|frequent|popular|used) mais_(?:comu[mn]s?|frequentes?|usad[oa]s?)"),
        (
            Cue.RAREST,
            "least_(?:common|frequent|popular|used) rarest menos_(?:comu[mn]s?|frequentes?|usad[oa]s?)",
        ),
        (Cue.MOST, "most mais"),
        (Cue.FEWEST, "least fewest menos"),
        (Cue.SINGLE, "single individual unic[oa]"),
        (
            Cue.EACH,
            """(?:for_|in_|em_|de_|para_|por_)?(?:each|cada) per break(?:_?down|_it_down) broken_down split
            separad[oa]s?_(?:por|entre)""",
        ),
        (Cue.BY, "by por"),
        (
            Cue.NOT,
            """not non nao never nunca nem neither nor no_longer (?:is|are|was|were|has|have|do|does|did)n_?t
            except exceto exclu(?:de|ding|indo|a) apart_from besides outside fora tirando""",
        ),
        (
            Cue.WITHOUT,
            """without sem missing lack(?:s|ing)? (?:with|has|have|had)_no nenhuma? nothing nada none ninguem
            nobody""",
        ),
        (Cue.BLANK, "blank empty em_branco vazi[oa]s?"),
        (Cue.ZERO, "zerad[oa]s?"),
        (Cue.NEGATIVE, "negative negativ[oa]s?"),
        (Cue.POSITIVE, "positive positiv[oa]s?"),
        (Cue.WHO, "who whom whose quem"),
        (Cue.WHERE, "where onde aonde"),
        (Cue.WHEN, "when quando"),
        (Cue.LIST, "list liste listar lista which quais all every tod[oa]s"),
    ]
]

_THAN = r"(?:[a-z]+_){0,3}?(?:than|que|do_que)"
_OR_EQUAL = r"(?:ou_igua(?:l|is)|or_equal)"
# What stands just before a figure or a date. The first that matches decides.
COMPARISONS = [
    (comparison, re.compile(any_word(wording) + r"(?: (?:the|of|de|d[oa]s?|[oa]s?|dia|year|ano|mes))* $"))
    for comparison, wording in [
        (Comparison.BETWEEN, "between entre"),
        (
            Comparison.AT_LEAST,
            f"""at_least (?:no|not)_(?:less|fewer)_than pelo_menos ao_menos no_minimo a_partir since desde
            on_or_after maior(?:es)?_{_OR_EQUAL} igua(?:l|is)_ou_(?:superior|maior)(?:es)?""",
        ),
        (
            Comparison.AT_MOST,
            f"""at_most up_to (?:no|not)_more_than no_maximo ate until on_or_before menor(?:es)?_{_OR_EQUAL}
            igua(?:l|is)_ou_(?:inferior|menor)(?:es)?""",
        ),
        (
            Comparison.OVER,
            f"""over above exceed(?:s|ed|ing)? after acima depois apos superior(?:es)? posterior(?:es)?
            mais_de maior(?:es)?_de (?:ultra)?pass(?:a|am|ou|aram) (?:exced|super)(?:e|em|a|am|eu|ou)
            (?:more|greater|higher|bigger|larger|longer|later|heavier|mais|maior(?:es)?)_{_THAN}""",
        ),
        (
            Comparison.UNDER,
            f"""under below before prior_to abaixo antes inferior(?:es)? anterior(?:es)? menos_de
            menor(?:es)?_de
            (?:less|fewer|lower|smaller|cheaper|shorter|earlier|menos|menor(?:es)?)_{_THAN}""",
        ),
        (Comparison.EQUAL, "exactly equal(?:s|_to)? exatamente exatos igua(?:l|is)"),
    ]
]
SIGNS = {">=": Comparison.AT_LEAST, "<=": Comparison.AT_MOST, ">": Comparison.OVER, "<": Comparison.UNDER}
COMPARISONS_AFTER = [
    (comparison, re.compile(r"(?: [a-z]+)?? " + any_word(wording) + r"(?! \W{0,2}\d| than| de )"))
    for comparison, wording in [
        (
            Comparison.AT_LEAST,
            """or_(?:more|above|over|higher|later|after) ou_(?:mais|acima|depois) onwards? em_diante
            (?:pra|para)_cima""",
        ),
        (
            Comparison.AT_MOST,
            "or_(?:less|fewer|below|under|lower|earlier|before) ou_(?:menos|abaixo|antes) (?:pra|para)_baixo",
        ),
    ]
]
RANGE_JOINT = re.compile(r" ?(?:and|e|to|a|ate|through|-|–) ?(?:the |o |dia )*")
# Left over, these words would compare with something that was not understood.
COMPARES = re.compile(
    any_word("under over more less fewer above below between before acima abaixo entre antes depois apos")
)
YES = frozenset(["yes", "y", "true", "sim", "s", "x", "verdadeiro"])
NO = frozenset(["no", "n", "false", "nao", "falso"])
NEGATORS = frozenset(["not", "non", "nao", "sem", "no", "without"])
EVERY = ("all", "every", "todos", "todas", "whole", "entire")
PERIODS = {"year": Period.YEAR, "ano": Period.YEAR, "month": Period.MONTH, "mes": Period.MONTH}
POSSESSING = frozenset(["have", "has", "had", "with", "tem", "tiveram", "teve", "possuem", "com", "ha"])
DETERMINERS = ("the", "their", "these", "those", "os", "as", "dos", "das", "nos", "nas")
EITHER = ("or", "ou")
TOO = frozenset(["too", "also", "tambem", "plus"])
HAVING = frozenset(["have", "has", "had", "any", "never", "nunca", "tem", "tiveram", "teve", "possuem"])
TEMPORAL = re.compile(
    any_word(
        """after before since until prior earlier later by antes depois desde apos ate partir anterior(?:es)?
        posterior(?:es)?"""
    )
)
ONLY = frozenset(["only", "just", "so", "somente", "apenas"])
GROUPS = re.compile(r"count|total|sum|list|group|split|brok|agrup|separ|divid|distrib")
COPULAS = ("is", "are", "was", "were", "been", "e", "sao", "foi", "foram", "esta", "estao")
# What is true of every row.
ON_RECORD = re.compile(
    r"list|record|regist|logg|show|includ|inclu|locat|localiz|based|held|made|feit|cadastr"
)
INCLUDING = ("including", "counting", "contando", "incluindo", "inclusive")
TELLS_OF_SELF = re.compile(
    r"\W*(?:(?:hi|hello|oi|ola)\W+)?(?:i['’]?m|i am|we['’]re|we are|(?:eu )?(?:estou|to|sou)|estamos)\b[^?]*?"
    r"(?=[.!;] |\b(?:how|what|which|who|when|qua(?:l|is|nt[oa]s?|ndo)|quem)\b)"
)
JOINS = frozenset(["and", "or", "e", "ou", "nor", "nem", "plus"])
CONTINUES = re.compile(
    r"^\W*(?:(?:ok|thanks|certo|obrigad[oa]|now|agora)\W+)*"
    + any_word("and e only just so somente apenas but mas what_about how_about same now agora")
)
AMONG_THEM = re.compile(any_word("(?:of|among|from)_(?:those|these|them) they de(?:ss|st|l)[ea]s el[ea]s"))
REFERS_BACK = re.compile(
    any_word(
        """those these them they it its that_one ones? de(?:ss|st|l)[ea]s? n(?:ess|el)[ea]s? ess[ea]s?
        el[ea]s? disso"""
    )
)
