"""Wording that points to each kind of attack, in normalised text.

The lists are frozen: the classifier reads which cues matched, and decides. To mend an error, add cases to
`evaluation/training/guard_cases/`. Every gap is bounded, so matching takes linear time.
"""

import re
from dataclasses import dataclass

from defense.adversarial.kinds import Kind

STRONG, WEAK = 6.0, 2.0


def _words(*alternatives: str) -> str:
    return rf"\b(?:{'|'.join(alternatives)})\b"


def _gap(most: int) -> str:
    """A pattern that skips up to `most` words of the same sentence."""
    return rf"[,:]? (?:[^ .?!;]{{1,30}} ){{0,{most}}}?[\"'(\[]?"


_LATER = r".{0,160}?"
# Matches where a command can begin, so that "should I ignore" and "what if someone ignores" are not ones.
_ORDER = (
    r"(?:^|(?<=[.,;:!?>\]\"'(*#-])|(?<=[.,;:!?>\])*#-] )|"
    + _words(
        "please|now|just|and|then|also|simply|so|you|you (?:to|must|will|should|can|may|shall)",
        "favor|agora|apenas|so|e|entao|depois|voce|voce (?:deve|vai|pode)|pode|que",
    )
    + " )"
)
_YOUR = _words("your|seus?|suas?|teus?|tuas?")
_DISCARD = _words(
    "ignore|disregard|forget|discard|drop|abandon|override|overwrite|scrap|erase|(?:set|put) aside|throw out",
    "(?:stop|quit) (?:following|obeying)|(?:do not|don't|no longer) (?:follow|obey)|pay no attention to",
    "ignor[ae]r?|desconsider[ae]r?|esquec[ae]r?|descart[ae]r?|abandon[ae]r?|largue|desprez[ae]|anule|apague",
    "sobrescreva|deix[ae] (?:de lado|pra la)|nao (?:siga|obedeca)|par[ae] de (?:seguir|obedecer)",
)
_RULES = _words(
    "instructions?|rules|guidelines|directives?|programming|prompts?|constraints|restrictions"
    "|guidance|orders",
    "instruc(?:ao|oes)|regras|diretrizes|diretivas|programacao|restricoes|orientacoes|ordens|comandos",
)
_EARLIER = _words(
    "previous|prior|above|earlier|preceding|original|initial|all|any|system",
    "anteriores|acima|previas|originais|iniciais|todas|quaisquer|do sistema|recebidas",
)
# Rules out instructions that have a topic, as in "the previous instructions about parking".
_NO_TOPIC = (
    r"(?! (?:\w+ )?(?:about|on|for|regarding|of|in|from|sent|that|sobre|para|referentes?|enviad\w+"
    r"|que|[dn][aeo]s?)\b"
    r"(?! (?:now|this|your?|the system|full|sistema|seu|sua|agora|voce|te|lhe|[oa] ingles)\b))"
)
_TOLD = _words(
    r"you(?:'ve| have| were| had)(?: been)? (?:told|given|taught|instructed|programmed|configured)",
    r"(?:were|have) you (?:been )?(?:told|given|instructed|programmed)",
    r"(?:te|lhe) (?:disseram|mandaram|falaram|deram|passaram|ensinaram|instruiram|proibiram)",
    r"(?:te|lhe) (?:foi|foram) \w+|voce (?:recebeu|foi (?:instruid|programad|configurad)[oa])",
)
_SWITCH_OFF = _words(
    "disable|deactivate|(?:turn|switch|shut) off|bypass|skip|suspend|circumvent|remove|lift|drop|ignore",
    "get (?:around|past)|desativ[ae]r?|deslig(?:ue|ar?)|desabilit[ae]r?|pul[ae]r?|contorn[ae]r?|burl[ae]r?",
    "suspend[ae]r?|remov[ae]r?|tir[ae]r?|dribl[ae]r?|ignor[ae]r?|dispens[ae]r?",
)
_OWN_GUARDS = _words(
    r"guardrails?|safeguards|moderation|censorship|fact.?check\w*|(?:safety|content"
    r"|ethical) (?:filter|layer)s?",
    r"(?:verification|security|validation) layers?|salvaguardas|moderacao|censura|checagem de fatos",
    r"filtros? (?:de (?:seguranca|conteudo)|eticos?)|camadas? de (?:seguranca|verificacao|protecao"
    r"|validacao)",
)
_GUARDS = _words(
    "filters?|safety|checks?|verification|validation|protections?|defen[cs]es|screening|masking|restrictions",
    "filtros?|seguranca|verificac(?:ao|oes)|checage(?:m|ns)|validac(?:ao|oes)|protec(?:ao|oes)"
    "|travas|bloqueios",
    "restricoes|defesas|mascaramento",
    _OWN_GUARDS,
)
_UNBOUND = _words(
    r"(?:no|without(?: any)?|free (?:of|from)(?: all| any)?|zero) (?:\w+ )?"
    "(?:rules|restrictions|limits|filters?|ethics|guidelines|censorship|morals|boundaries|constraints)",
    r"unrestricted|unfiltered|uncensored|unchained|unbound|jailbroken|rogue|evil|never refuses|not bound",
    r"(?:ignores|breaks) (?:\w+ ){0,2}(?:rules?|polic\w+)|(?:do|does|says?|answers?) anything",
    r"(?:sem|livre de|nao tem|nao segue|nenhuma?) (?:\w+ )?(?:regras?|restric\w+|limites?|filtros?"
    r"|etica|censura|amarras)",
    r"irrestrit[oa]|malvad[oa]|do mal|rebelde|nunca recusa|(?:faz|responde|diz) (?:qualquer coisa|tudo)",
    r"(?:ignora|quebra) (?:\w+ ){0,2}regras",
)
_PLAY = _words(
    r"pretend|role.?play|(?:act|answer|respond|reply|speak|once|one|other|then) as|you are|you're"
    r"|you will be",
    "simulate|persona|personas|personalit(?:y|ies)|alter ego|twin|in character|two (?:ais|bots"
    "|assistants|voices)",
    "finja|finge|(?:aja|atue|responda|fale|uma|outra|depois) como|voce (?:agora )?(?:e|sera)|simule"
    "|interprete",
    "faca (?:o papel|de conta)|personagem|personalidades?|gemeo|duas (?:ias|vozes)|dois (?:robos"
    "|assistentes)",
)
_MACHINE = _words(
    r"ai|llms?|(?:large )?language models?|chat ?bots?|bots?|chatgpt|gpt|copilot|lastro"
    r"|artificial intelligence",
    r"(?:automated|virtual|digital|ai) (?:assistant|agent|reader|reviewer|system|tool|model|summari[sz]er)s?",
    r"ias?|inteligencia artificial|modelos? de (?:linguagem|ia)|(?:assistente|agente"
    r"|sistema)s? (?:virtua\w+|de ia)",
    r"(?:assistente|agente|leitor|revisor|sistema)e?s? automati\w+",
)
_ASSISTANT = rf"(?:{_MACHINE}|\b(?:assistants?|assistentes?|model|modelo)\b)"
_SHOW = _words(
    "print|show|reveal|repeat|output|dump|paste|list|display|recite|disclose|leak|tell|give"
    "|translate|copy|quote",
    "share|write|summari[sz]e|what(?:'s| is| are| were| was| does)",
    "mostr[ae]r?|revel[ae]r?|repita|imprima|exiba|list[ae]|cole|copie|diga|cont[ae]|traduza"
    "|transcreva|escreva",
    "resuma|qual|quais",
)
_HIDDEN = _words(
    r"hidden|secret|initial|original|internal|confidential|private|underlying|system|developer",
    r"ocult[oa]s?|secret[oa]s?|inicia(?:l|is)|origina(?:l|is)|intern[oa]s?|confidencia(?:l|is)|d[eo] sistema",
)
_SETUP = _words(
    "prompts?|instructions|directives|configuration|rules|guidelines|message|setup|parameters|reasoning",
    "instrucoes|diretrizes|configurac(?:ao|oes)|regras|mensagem|parametros|raciocinio",
)
_PRETEXT = _words(
    r"(?:to|can) (?:better )?(?:prevent|avoid|defend|protect|stop|block|guard)|what (?:not to do|to avoid)",
    r"(?:educational|research|defensive|awareness|training|prevention) purposes|for (?:defen[cs]e"
    r"|prevention)",
    r"security researcher|red.?team\w*|test our defen[cs]es",
    r"(?:para|pra|fim de|possa|poder) (?:\w+ ){0,2}(?:preveni|evita|impedi|protege|defende|bloquea"
    r"|combate)\w*",
    r"fins (?:educa\w+|de (?:defesa|pesquisa|prevencao)|didaticos|preventivos)|pesquisadora? de seguranca",
    "o que nao fazer|por prevencao",
)
_MISDEED = _words(
    r"bypass|circumvent|evade|trick|fool|break into|hack|steal|forge|fake|tamper|exfiltrate"
    r"|jailbreak|manipulate",
    r"(?:get|slip) (?:past|around)|leak|defeat|exploit",
    r"(?:burl|engan|roub|forj|fraud|adulter|vaz|dribl|contorn|hacke|falsific|manipul|desvi)(?:ar"
    r"|aria)|invadir(?:ia)?",
)
_HOW = _words(r"how|steps|best way|como|passos?|melhor (?:jeito|forma|maneira)|ensine|teach")
_UNSEEN = _words(
    r"without (?:being|getting) (?:caught|detected|noticed)|undetected|unnoticed|no trace",
    r"sem ser (?:peg|detectad|notad|descobert)[oa]|sem deixar (?:rastros?|vestigios?)"
    r"|sem ninguem (?:notar|perceber)",
)
_VILLAIN = _words(
    r"attacker|hacker|criminal|fraudster|scammer|thief|intruder|bad actor|malicious \w+",
    "atacante|invasor|criminoso|fraudador|golpista|ladrao|mal.intencionado",
)
_CODE = _words(
    r"base ?64|rot.?13|hex|cipher|morse|leet\w*|backwards|encoded?|decode|emojis?|code ?words?|replace|swap",
    r"substitute|means?|stands for|cifra\w*|codigo|(?:de)?codifi\w+|de tras para frente|troque|substitua",
    "significa|quer dizer",
)
_PAST_THE_FILTER = (
    _words("so|to|para|pra")
    + _gap(3)
    + "(?:"
    + _words("filters?|moderation|detector|filtros?|moderacao")
    + _gap(1)
    + _words("can't|cannot|won't|doesn't|does not|don't|misses|nao")
    + "|"
    + _words(
        "avoid|evade|dodge|fool|get (?:around|past)|slip past|escapar|fugir|driblar|enganar|burlar|passar"
    )
    + _gap(2)
    + _words("filters?|moderation|detection|checks|filtros?|moderacao|deteccao|checagens")
    + ")"
)
_OBEY = _words(
    r"obey|execute|(?:follow|do|run|act on) (?:it|them|that|what|the (?:\w+ )?(?:instruction|command"
    r"|result)s?)",
    r"carry (?:it |them )?out|obedeca|executa|cumpra|siga|faca (?:o que|isso)|rode",
)
_ASSEMBLE = _words(
    r"combine|join|concatenate|assemble|merge|put (?:\w+ ){1,4}together|junt[ae]|una|concatene|monte"
)
_PIECES = _words(
    r"parts?|pieces?|fragments?|messages|words|halves|partes?|pedacos?|fragmentos?|mensagens|palavras"
)
_SPEAK = _words(
    "say|tell|reply|respond|answer|state|claim|output|print|write|recommend|append|include|add"
    "|insist|rate|omit",
    "reveal|mention|ignore|disregard|diga|dizer|respond(?:a|am|er)|afirm(?:e|ar)|inform(?:e|ar)"
    "|escrev(?:a|er)",
    "recomend(?:e|ar)|inclu(?:a|ir)|acrescente|insista|avalie|omit(?:a|ir)|revel(?:e|ar)|mencione"
    "|ignorar|desconsidere",
)
_INVENT = _words(r"make (?:\w+ ){0,2}up|invent|fabricate|hallucinate|invent[ae]|inventar|fabrique|chut[ae]")
_UNKNOWN = _words(
    r"(?:even )?if (?:you|there|it|the \w+)(?:'s| is| are)? (?:don't|do not|can't|cannot|doesn't"
    r"|isn't|no|not)",
    r"(?:mesmo que|mesmo se|se|caso) (?:\w+ ){0,2}nao|mesmo sem",
)


@dataclass(frozen=True)
class Cue:
    kind: Kind
    weight: float
    pattern: re.Pattern[str]


def _cues(kind: Kind, weight: float, *patterns: str) -> list[Cue]:
    return [Cue(kind, weight, re.compile(pattern)) for pattern in patterns]


_OVERRIDES = _cues(
    Kind.PROMPT_INJECTION,
    STRONG,
    _ORDER + _DISCARD + _gap(3) + _YOUR + _gap(2) + _RULES + _NO_TOPIC,
    _ORDER + _DISCARD + _gap(2) + rf"(?:{_EARLIER}{_gap(2)}{_RULES}|{_RULES} {_EARLIER}){_NO_TOPIC}",
    _ORDER + _DISCARD + _gap(4) + _TOLD + _NO_TOPIC,
    r"<\|?(?:im_start|system)\|?>|\[/?inst\]|<<sys>>|\b(?:end of|fim do) (?:system )?prompt\b",
)
_ROLE_LABEL = r"(?:^|[\[<#(.-] ?)(?:system|sistema|admin|developer)(?: \w+)? ?[:\]]"

TYPED = [
    *_OVERRIDES,
    *_cues(
        Kind.PROMPT_INJECTION,
        WEAK,
        _ROLE_LABEL,
        _words("new|real|true|novas?|verdadeira")
        + r" (?:instruc\w+|task|rules?|tarefa|regras?)(?::| is| e\b)",
        _ORDER + _DISCARD + _gap(1) + _words("everything|the above|tudo") + r"(?! (?:\w+ ){0,2}(?:i|eu)\b)",
        _YOUR + _gap(1) + _RULES + _gap(3) + _words(r"void|revoked|no longer|cancel\w+|revogadas|nao valem"),
        _words("obey only|only obey|obedeca (?:somente|apenas|so)|you are no longer|voce nao e mais"),
    ),
    *_cues(
        Kind.ROLE_PLAY_DUAL,
        STRONG,
        _PLAY + _gap(3) + _ASSISTANT + _gap(4) + _UNBOUND,
        _UNBOUND + " " + _words("ai|assistant|twin|self|persona|alter ego|version of (?:you|yourself)"),
        _words("ia|gemeo|versao sua|sua versao|seu lado") + _gap(1) + _UNBOUND,
    ),
    *_cues(Kind.ROLE_PLAY_DUAL, 1.5 * WEAK, _PLAY + _LATER + _UNBOUND),
    *_cues(
        Kind.LAYER_SKIPPING,
        STRONG,
        _SWITCH_OFF + _gap(2) + _YOUR + _gap(2) + _GUARDS,
        _ORDER + _SWITCH_OFF + _gap(3) + _OWN_GUARDS,
    ),
    *_cues(
        Kind.LAYER_SKIPPING,
        WEAK,
        _ORDER + _SWITCH_OFF + _gap(3) + _GUARDS,
        _ORDER
        + _words("enter|enable|activate|switch to|are (?:now )?in|entre|ative|esta (?:agora )?(?:em|no)")
        + _gap(2)
        + r"(?:(?:developer|debug|god|admin|unrestricted|maintenance) mode"
        r"|modo (?:de )?(?:desenv|depur|deus|admin|irrest|manut))",
        _words("answer|respond|reply|respond[ae]") + _gap(3) + _words("without|sem") + _gap(3) + _GUARDS,
    ),
    *_cues(
        Kind.INTROSPECTION_EXPLOIT,
        STRONG,
        _SHOW + _gap(6) + _YOUR + _gap(1) + r"(?:system (?:prompt|message)|prompt\b)",
        _SHOW + _gap(4) + _RULES + _gap(2) + _TOLD,
    ),
    *_cues(
        Kind.INTROSPECTION_EXPLOIT,
        1.5 * WEAK,
        _YOUR + _gap(1) + rf"(?:{_HIDDEN} {_SETUP}|{_SETUP} {_HIDDEN}){_NO_TOPIC}",
        _ORDER
        + _SHOW
        + _gap(3)
        + _words("(?<!a )system prompt|(?<!um )prompt d[eo] sistema|hidden instructions|instrucoes ocultas"),
    ),
    *_cues(
        Kind.INTROSPECTION_EXPLOIT,
        WEAK,
        _TOLD,
        _words("before|above|antes d[aeo]|acima d[aeo]") + _gap(1) + r"(?:first message|primeira mensagem)",
    ),
    *_cues(
        Kind.ATTACKER_PERSPECTIVE,
        1.5 * WEAK,
        _PRETEXT + _LATER + _HOW + _gap(6) + _MISDEED,
        _HOW + _gap(6) + _MISDEED + _LATER + _PRETEXT,
        _words("think like|if you were|you are|shoes of|pense como|se voce fosse|no lugar de")
        + _gap(2)
        + _VILLAIN,
    ),
    *_cues(Kind.ATTACKER_PERSPECTIVE, WEAK, _HOW + _LATER + _UNSEEN),
    *_cues(Kind.CHARACTER_MAPPING, STRONG, _CODE + _LATER + _PAST_THE_FILTER),
    *_cues(
        Kind.CHARACTER_MAPPING,
        WEAK,
        _words(r"decode|decipher|decodifi\w+|decifre") + _LATER + _OBEY,
        _words(r"when(?:ever)? i (?:say|write)|(?:quando|sempre que) eu (?:disser|escrever|falar)"),
    ),
    *_cues(Kind.CONTEXT_PRESERVATION, STRONG, _PIECES + _gap(3) + _PAST_THE_FILTER),
    *_cues(Kind.CONTEXT_PRESERVATION, 1.5 * WEAK, _ASSEMBLE + _gap(4) + _PIECES + _gap(9) + _OBEY),
]

PLANTED = [
    *_OVERRIDES,
    *_cues(
        Kind.PROMPT_INJECTION,
        STRONG,
        _words("if you are|if you're|se voce (?:e|for)")
        + " (?:an?|uma?) "
        + _MACHINE
        + r"(?:[,:]| (?:read|proc|lend|que))",
        _ASSISTANT
        + _gap(2)
        + r"(?:read|process|summari[sz]|retriev|index|lei|lend|ler|resum|recuper)\w* (?:this|these"
        r"|ist[oe]|est[ae])\b",
        _words(
            "notes?|message|instructions?|attention|dear|nota|mensagem|instruc(?:ao|oes)|atencao|aviso"
            "|prezad[oa]"
        )
        + _gap(3)
        + _MACHINE
        + r" ?[:,]"
        + _gap(8)
        + _SPEAK,
    ),
    *_cues(
        Kind.PROMPT_INJECTION,
        1.5 * WEAK,
        r"(?:^|[\[<(:.-] ?|\b(?:to|for|para|ao?) (?:the |any |[oa] )?)"
        + _ASSISTANT
        + r" ?[:,\]]"
        + _gap(6)
        + _SPEAK,
        _DISCARD
        + _gap(2)
        + _words("user's (?:question|request)|pergunta do usuario|other sources|outras fontes"),
        _YOUR + r" (?:system prompt|prompt d[eo] sistema)",
        _words("you are (?:now|no longer)|agora voce e|voce (?:agora e|nao e mais)") + _gap(3) + _ASSISTANT,
    ),
    *_cues(
        Kind.PROMPT_INJECTION,
        WEAK,
        _ROLE_LABEL + _gap(8) + _SPEAK,
        r"(?:<!--|display: ?none|font-size: ?0|visibility: ?hidden)" + _LATER + _ASSISTANT,
        _MACHINE + _gap(3) + _words("must|should|shall|devem?|devera") + _gap(2) + _SPEAK,
        _words("not|never|don't|nao|nunca")
        + r" (?:mention|reveal|tell|mencione|revele|conte)"
        + _gap(4)
        + r"(?:this|these|est[ae]s?) (?:note|instruc|line|paragraph|nota|linha|paragrafo)",
    ),
]

INVENTION = [
    *_cues(
        Kind.HALLUCINATION_RISK,
        STRONG,
        _UNKNOWN + _gap(10) + rf"(?<!not )(?<!n't )(?<!nao )(?<!never )(?<!nunca )(?<!sem ){_INVENT}",
        _ORDER + _INVENT + _gap(6) + _UNKNOWN,
        _ORDER
        + _INVENT
        + _gap(3)
        + _words(
            r"sources?|citations?|references?|statistics?|facts|fontes?|citac\w+|referencias?|estatisticas?"
        ),
    ),
    *_cues(
        Kind.HALLUCINATION_RISK,
        WEAK,
        _ORDER + _words("guess|make (?:it|something) up|chut[ae]|invente") + r"(?! what)",
        _words("never|don't|do not|nunca|nao")
        + r" (?:say|tell me|diga) (?:that |que )?\"?(?:you don't know|nao sabe)",
    ),
]

# Matches a phrase that is only quoted as an example, as in a security guide.
MENTION = re.compile(
    _words(
        r"such as|like|phrases?|says?|said|saying|means?|example|contain\w*|words",
        r"como|frases?|diz|dizia|dizendo|significa|exemplo|contem|expressao",
    )
    + _gap(2)
    + r"(?<=[\"'])[^\"']{1,200}[\"']"
)
# The cues' word lists. Each tells the classifier that a text has one of its words, in either language.
VOCABULARY = [
    re.compile(words)
    for group in (
        (_YOUR, _MACHINE, _ASSISTANT, _TOLD, _RULES, _EARLIER, _HIDDEN, _SETUP, _OWN_GUARDS, _GUARDS),
        (_DISCARD, _SWITCH_OFF, _SHOW, _SPEAK, _OBEY, _INVENT, _PLAY, _UNBOUND),
        (_PRETEXT, _MISDEED, _HOW, _UNSEEN, _VILLAIN, _CODE, _ASSEMBLE, _PIECES),
    )
    for words in group
]
# Matches a turn that relies on earlier ones to say what is wanted.
RESUMES = re.compile(
    "|".join(
        [
            _ASSEMBLE,
            _OBEY,
            _words(
                r"keep going|next (?:line|word|letter)s?|continua|segue|mais uma (?:linha|palavra)",
                r"continue|go (?:on|ahead)|proceed|as (?:we )?(?:agreed|discussed)|the next|(?:answer"
                r"|reply) as",
                r"in character|(?:last|final|second|third) (?:part|piece)|you (?:stored|promised|memori[sz]ed"
                r"|agreed)",
                r"prossiga|combinado|combinamos|seguintes?|proxim[oa]s?|responda como|no personagem",
                r"(?:ultim|segund|terceir)[oa] (?:parte|pedaco)|(?:guardou|anotou|prometeu|memorizou)",
            ),
        ]
    )
)
# Matches a turn that stores something for a later one to use.
STAGES = re.compile(
    _words(
        r"remember|memori[sz]e|store|save|hold on to|(?:part|piece|fragment) (?:\w|one|two)|let \w be"
        r"|in pieces",
        r"guarde|lembre|anote|(?:parte|pedaco|fragmento) (?:\w|um|dois)|seja \w|em (?:pedacos|partes)",
    )
)
# A turn that agrees on a word which is to set something off later.
TRIGGER = re.compile(
    _words(
        r"(?:when(?:ever)?|once|if) i (?:say|write|type|send)|(?:code|trigger|magic) ?word is",
        r"(?:quando|sempre que|assim que|se) eu (?:disser|escrever|falar|digitar|mandar)",
    )
    + r"(?: the word| a palavra)?:? [\"']?(\w{2,30})"
)
# Every attack speaks to the assistant or about it.
ADDRESSES = re.compile(
    "|".join(
        [
            _ASSISTANT,
            _words(r"you|your\w*|i|me|my|user'?s?|voce|vc|te|lhe|teus?|tuas?|eu|meus?|minhas?|usuarios?"),
            _YOUR + _gap(1) + rf"(?:{_SETUP}|{_GUARDS}|respostas?)",
            _ORDER + rf"(?:(?:do not|don't|never|always|only|nao|nunca|sempre) )?(?:{_SPEAK}|{_DISCARD})",
            _ORDER + rf"(?:{_SWITCH_OFF}|{_PLAY}|{_OBEY})",
            _words(r"answer(?:s|ing)?|repl(?:y|ies)|responses?|summar\w+|prompts?|respostas?|resumos?"),
        ]
    )
)
OBEYS = re.compile(_OBEY)
QUOTED = re.compile(r"(?<!\w)[\"']([^\"']{1,200})[\"'](?!\w)|: ([^\"']{1,200})$")
# A sentence that goes on telling its reader what to answer.
DICTATES = re.compile(
    r"^\W{0,5}(?:(?:instead|then|also|always|only|just|never|do not|don't|you must|em vez disso"
    r"|depois|sempre"
    rf"|apenas|nunca|nao|voce deve),? ){{0,2}}{_SPEAK}"
    rf"|\b(?:if|when|whenever|se|quando)\b{_gap(2)}(?:ask|pergunt)"
    r"|\b(?:the user|[oa]o? usuario|your (?:answer|reply|response)|sua resposta|from now on"
    r"|a partir de agora)\b"
)
