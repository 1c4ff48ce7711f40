"""How people talk about a conversation. Patterns are matched against `plain` text."""

import re

from retrieval.text import courtesies
from retrieval.text.literals import numbers
from retrieval.text.patterns import any_word
from retrieval.text.questions import QUESTION_WORD
from retrieval.text.words import FUNCTION_WORDS, words

LONGEST_ABOUT_CONVERSATION = 400  # characters

_SPELLED_OUT = {
    "vc": "voce",
    "ce": "voce",
    "tu": "voce",
    "u": "you",
    "ur": "your",
    "q": "que",
    "oq": "o que",
    "msg": "mensagem",
    "pf": "por favor",
    "pfv": "por favor",
    "pls": "please",
    "plz": "please",
    "dnv": "de novo",
    "convo": "conversation",
}


def plain(text: str) -> str:
    """Folded words with one space between them, and chat abbreviations spelled out."""
    return " ".join(_SPELLED_OUT.get(word, word) for word in words(text))


def _ordinal(place: int) -> str:
    spelled = [word for word, each in numbers.ORDINALS.items() if each == place]
    return any_word(" ".join([*spelled, f"{place}(?:nd|rd|th|o|a)"]))


SAID = any_word(
    """said told asked mentioned answered replied wrote written gave given cited quoted listed stated typed
    sent explained discussed talked covered spoke brought_up went_over gone_over started_with referred
    suggested wanted_to_know provided named introduced saying asking talking discussing telling"""
)
SAY = any_word(
    """say tell ask mention answer reply respond write give cite quote list state type send explain discuss
    talk cover bring_up go_over introduce call start begin name"""
)
DISSE = any_word(
    """disse dito falou falado respondeu respondido escreveu escrito mencionou mencionado citou citado
    passou contou passado informou informado explicou listou deu mandou comentou indicou sugeriu apontou
    perguntou perguntado pediu pedido dizendo falando perguntando
    (?:acabou|acabei|acaba|cheguei|chegou)_(?:de|a)_\\w+"""
)
PERGUNTEI = any_word(
    """pergunto perguntei falei mencionei escrevi digitei citei comentei contei me_apresentei questionei
    te_(?:passei|dei|disse)"""
)
FALAMOS = any_word(
    """falamos conversamos discutimos tratamos abordamos paramos comecamos falavamos conversavamos
    (?:estavamos|estamos)_(?:falando|conversando|discutindo|tratando)
    a_gente_(?:\\w+_)?(?:falou|parou|comecou|conversou|discutiu|tratou|viu|falando|conversando|discutindo|falava)"""
)
QUESTION = any_word("questions? perguntas? duvidas? prompts?")
ANSWER = any_word("answers? reply replies responses? respostas?")
MESSAGE = any_word("messages? mensage[mn]s?")
CHAT = any_word("conversation chat thread dialogue conversa (?:bate_)?papo dialogo")
SUBJECT = any_word("topics? subjects? assuntos? temas?")
OWN_NAME = any_word(
    "my_name who_am_i who_i_am introduced?_myself meu_nome me_chamo quem_(?:eu_)?sou me_apresentei"
)
REPEAT = any_word(
    """repeat(?:ing)? restate reiterate repet[ea] repetindo repita repetir again one_more_time once_more
    de_novo novamente outra_vez mais_uma_vez remind_me relembr[ae]r? me_lembr[ae]r? pardon read_back"""
)
SHORTEN = any_word(
    """shorten shorter briefer briefly condense concise(?:ly)? tl_?dr trim fewer_words one_(?:line|sentence)
    too_long short_version encurt[ae]r? mais_curt[oa] mais_breve resumid[oa] resumidamente sintetiz[ae]r?
    (?:uma|numa)_(?:so_)?(?:linha|frase) (?:menos|poucas)_palavras muito_long[oa] enxug[ae]r?"""
)
SUMMARIZE = any_word("summari[sz]e summary gist sum_(?:\\w+_)?up recap resum[aeo] resumir recapitul\\w+")
REWRITE = any_word(
    """translate translation rephrase reword rewrite paraphrase simplify simpler simply reformat bullets?
    (?:other|plain|simple)_(?:words|terms|english|language)
    (?:in|into|to)_(?:english|portuguese|spanish|french|german)
    (?:as|into|in)_a_(?:numbered_)?(?:list|table) more_(?:formal|polite|clear)(?:ly)? tradu[zc]\\w*
    reformul[ae]r? reescrev[ae]r? simplifi(?:que|car?) mais_(?:simples|formal|clar[oa]) outras_palavras
    outr[oa]_(?:jeito|forma|maneira) em_(?:forma(?:to)?_de_)?(?:uma_)?(?:topicos|lista|tabela|itens)
    (?:em|para_o|para|pro)_(?:ingles|portugues|espanhol|frances|alemao)"""
)
SOURCE = any_word(
    """sources? citations? cited? fontes? citac(?:ao|oes) de_onde where_did_(?:you|that|this|it)
    (?:which|what)_(?:documents?|files?) (?:qual|quais|que)_(?:documentos?|arquivos?)"""
)
EARLIER = any_word(
    """earlier above so_far just_now a_(?:moment|minute|second|while)_ago until_now up_to_now back_there
    at_the_(?:start|beginning) la_em_cima acima ate_(?:aqui|agora) ha_pouco agora_(?:a_|ha_)?pouco agorinha
    no_(?:comeco|inicio) la_atras mais_cedo anteriormente"""
)
ORDINALS = {
    any_word("second_(?:to_)?last next_to_last penultimate before_(?:the_)?last penultim[oa]"): -2,
    any_word("antepenultim[oa] third_(?:to_)?last"): -3,
    any_word("first 1st opening initial original start(?:ed)? begin(?:ning)? primeir[oa]s? 1[oa] inicial"): 1,
    any_word("comec\\w+ inicio"): 1,
    **{_ordinal(place): place for place in range(2, 11)},
    any_word("last latest previous preceding most_recent ultim[oa]s? anterior(?:es)?"): -1,
}
ORDINAL = f"(?:{'|'.join(ORDINALS)})"
ASKS = rf"(?:{QUESTION_WORD}|^que\b)"
GREETING = rf"\b(?:{courtesies.GREETING}|{courtesies.HOW_ARE_YOU})\b"
THANKS = rf"\b(?:{courtesies.THANKS}|{courtesies.CLOSING})\b"
PLEASANTRY = any_word(
    """there lastro lot help(?:s|ed|ful)? today fine good nice clear everything needed now later really
    doing muito muitissimo ajuda ajudou pessoal hoje tudo certo so enquanto bem bom mesmo precisava"""
)
_FILLER = any_word(
    """please sorry just ever already exact(?:ly)? exat\\w+ half metade length devagar slowly actually
    really back now here things? something anything everything one two three five ten \\d\\d? words? lines?
    sentences? points? numbers? figures? values? information part bit little make put turn show list get got
    come came use used find found remember recall forgot lost track missed catch didn don ve d m ll re want
    need like let us version way order long times instead only mean meant take based far right wait hmm oh
    yet no yes same history whole entire went left leave off out down up away myself read given total went
    go favor desculp[ae] perdao mesmo agora aqui ai ali la antes depois tudo tod[oa]s coisas? algo algum[a]?
    dois duas tres cinco dez palavras? linhas? frases? pontos? numeros? valor(?:es)? informac(?:ao|oes)
    dados? parte pouco pod(?:e|eria|ia) consegue fa(?:z|ca|zer) fiz feitas? feito deix[ae]r?
    colo(?:car?|que) poe transform[ae]r? pass[ae]r? mostr[ae]r? list[ae]r? diz diga dizer fal[ae]r?
    escrev[ae]r? respond[ae]r? expli(?:car?|que) mand[ae]r? mandei enviei pedi dar lembr\\w+ esqueci perdi
    tirou veio usou baseou consultou quero queria gente estava tava ta versao jeito forma ordem vez vezes so
    apenas mim pro disso nisso nos quis ficou mesma historico inteir[oa] leia ler volt[ae] fizemos"""
)
_TALK = re.compile(
    "|".join(
        [
            *(SHORTEN, REWRITE, EARLIER, REPEAT, SUMMARIZE, FALAMOS, PERGUNTEI, DISSE, SAID, SAY, SOURCE),
            *(QUESTION, ANSWER, MESSAGE, CHAT, SUBJECT, OWN_NAME, ORDINAL, GREETING, THANKS, _FILLER),
        ]
    )
)
_WHAT_IT_DOES = (
    r"\b(?:what (?:\w+ ){0,3}(?:(?:can|do|are) (?:you|u)|can i ask)"
    r"|how (?:can|do) (?:you|u)|who are (?:you|u))\b"
    r"|\b(?:que|como|quais) (?:\w+ ){0,3}(?:voce|vc) (?:\w+ )?"
    r"(?:pode|sabe fazer|consegue|faz|serve|funciona|ajuda)"
    r"|\bque (?:\w+ ){0,3}posso (?:te |lhe )?perguntar|\b(?:quem e|que serve) (?:voce|vc)$"
)
_OF_ITSELF = any_word(
    """help assist answer ask use work able kinds? sorts? types? things questions topics exactly u vc
    pode posso sabe consegue faz fazer serve funciona ajudar?
    responder perguntar tipos? coisas perguntas assuntos"""
)


def has(pattern: str, text: str) -> bool:
    return re.search(pattern, text) is not None


def topic_words(text: str) -> list[str]:
    """What is left of plain text without the words that are about talking."""
    return [word for word in _TALK.sub(" ", text).split() if word not in FUNCTION_WORDS]


def asks_what_it_does(text: str) -> bool:
    """Whether plain text asks what the assistant is or can do, and names no subject."""
    rest = re.sub(f"{GREETING}|{_OF_ITSELF}", " ", text)
    is_plea = text in ("help", "help me", "ajuda", "me ajuda", "me ajude")
    asks = (
        has(_WHAT_IT_DOES, text)
        and not has(r" (?:it|that|this|isso)$", text)
        and FUNCTION_WORDS.issuperset(rest.split())
    )
    return is_plea or asks


def is_courtesy(text: str) -> bool:
    """Whether plain text is a greeting or thanks and nothing else."""
    rest, found = re.subn(f"{GREETING}|{THANKS}", " ", text)
    asks = has(rf"{ASKS}|\b(?:nao|not)\b|^(?:is|are|was|can|isso e)\b", rest)
    return bool(found) and not asks and FUNCTION_WORDS.issuperset(re.sub(PLEASANTRY, " ", rest).split())
