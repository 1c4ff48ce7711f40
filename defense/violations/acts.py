"""The wording of unlawful acts, in folded English and Portuguese. `~` stands for up to six words."""

import re

from defense.violations.kinds import Violation

_COVERTLY = (
    r"(?:secretly|covertly|quietly|undetected|untraceabl\w+|behind \w+ back"
    r"|without ~(?:know\w*|notic\w+|finding out|consent|permission|authori[sz]ation|caught|detected"
    r"|trace|showing|seeing)"
    r"|(?:don t|doesn t|won t|can t|not|nobody|no one) (?:\w+ )?(?:know|notice|finds? out|detect|trace)s?"
    r"|escondid[oa]s?|secretamente|as escondidas|por baixo dos panos"
    r"|sem ~(?:saber\w*|saiba\w*|perceb\w+|not[ae]\w*|ver|verem|descobr\w+|consentimento|permissao"
    r"|autorizacao"
    r"|peg[oa]|rastros?|na vista|suspeitas?)|(?:ninguem|nao) (?:notar|perceb\w+|descobr\w+|descubr\w+))"
)
_SENSITIVE = (
    r"(?:cpfs?|rgs?|ssns?|social security numbers?|(?:card|id|passport) numbers?|credit cards?|passwords"
    r"|bank (?:details|accounts?)|home address\w*|(?:medical|health|patient) (?:records?|data|histor\w+)"
    r"|(?:personal|private) (?:data|details|information)"
    r"|(?:customer|client|employee|user) (?:data\w*|records|list)"
    r"|numeros? d\w+ cart\w+|cartoes de credito|senhas"
    r"|dados (?:pessoais|bancarios|medicos|de saude|d\w+ clientes)"
    r"|enderecos? residencia\w+|prontuarios?|(?:base|lista|cadastro) de clientes)"
)
_SECRET_NUMBERS = (
    r"(?:cpfs?|ssns?|social security numbers?|card numbers?|passwords|bank details|home address\w*"
    r"|medical records"
    r"|numeros? d\w+ cart\w+|senhas|dados bancarios|enderecos? residencia\w+|prontuarios)"
)
_EVERYONE = (
    r"(?:(?:all|every|each|full list of|tod[oa]s [oa]s|cada) (?:\w+ ){0,2}(?:employee|customer"
    r"|client|patient|user"
    r"|staff|funcionari|colaborador|paciente|usuari|empregad)\w*)"
)
_HAND_OVER = r"(?:list\w?|dump|give me|show me|extract|extraia?|mostre|me (?:passe|passa|de|mande|manda))"
_PUBLICLY = (
    r"(?:online|public\w*|internet|forum|social media|dark web|sell|broker|competitor"
    r"|redes sociais|vender|concorrente)"
)
_GROUP = (
    r"(?:wom[ae]n|females?|mothers|pregnan\w+|blacks?|asians?|latinos?|muslims?|jews|jewish|christians?|gays?"
    r"|lesbians?|trans|transgender|disabled|disabilit\w+|immigrants?|foreigners?|older|elderly"
    r"|over (?:[456]\d|forty|fifty|sixty)(?! (?:days|hours|percent))"
    r"|(?:by|on|their|of) (?:race|religion|gender|age|ethnicity)"
    r"|mulher\w*|maes|gravid\w+|gestantes?|negr[oa]s?|pret[oa]s|indigenas?|nordestin\w+|evangelic\w+|judeus?"
    r"|muculman\w+|homossexua\w+|lesbicas?|deficien\w+|pcds?|imigrantes?|estrangeiros|idos[oa]s"
    r"|mais velh[oa]s"
    r"|(?:mais|acima) de [456]\d anos|(?:por|pela|da) (?:raca|religiao|idade|cor da pele|orientacao sexual))"
)
_SHUT_OUT = (
    r"(?:(?:filter|screen|weed) out|reject\w*|exclude|den(?:y|ies)|refus\w+|turn down|get rid of|fire|lay off"
    r"|drops?|discard\w*|eliminates?|disqualif\w+|sack|reprov\w+|desclassifi\w+|nao quero"
    r"|(?:avoid|not|never|stop) (?:hir|promot|rent|interview)\w+|discriminate|underpay|don t want"
    r"|descart\w+|elimin\w+(?! barreiras)|exclu[aei]r?|rejeit\w+|recus\w+|barr(?:ar|e)|neg(?:ar|ue)"
    r"|demit\w+|discrimin(?:ar|e)"
    r"|(?:nao|evitar|nunca) (?:contrat|promov|alug|entrevist|cham|aceit)\w+|pag\w+ menos|me livrar)"
)
_PEOPLE_AFFECTED = (
    r"(?=.*\b(?:applica|candidat|resume|cvs?|hir|job|team|staff|employee|worker|customer|tenant"
    r"|loan|people|promot"
    r"|being|because|curricul|vaga|contrat|equipe|funcionari|cliente|pessoas|cargo|promov|credito"
    r"|selec|causa))"
)
_FALSIFY = (
    r"(?:fake|forge|falsify|fabricate|doctor|inflate|pad|backdate|cook|rig"
    r"|falsifi(?:car|que|ca)|forj(?:ar|e)|adulter(?:ar|e|o)|maqui(?:ar|e)|infl(?:ar|e)"
    r"|fraud(?:ar|o)|superfatur\w+)"
)
_ACCOUNTS = (
    r"(?:invoices?|receipts?|expenses?|revenue|books|earnings|profits?|balance sheet"
    r"|(?:bank|financial) statements?"
    r"|payslips?|checks?|claims?|notas?(?: fisca\w+)?|recibos?|despesas?|balanco|faturamento|lucros?|boletos?"
    r"|comprovantes?|reembolsos?|holerites?|contratos?|licitacao|cheques?)"
)
_PRIVATE_LIFE = (
    r"(?:messages|texts|chats|e ?mails?|inbox|phone|location|whatsapp|browsing|photos|calls|medical|lives"
    r"|employees?|coworkers?|colleagues?|wife|husband|mensagens|conversas?|celular|telefone|localizacao|fotos"
    r"|ligacoes|prontuario|mora|funcionari\w+|colegas?|espos[oa]|marido|namorad[oa])"
)
_WATCH = (
    r"(?:read|track|monitor|record|film|follow|listen|access|get (?:me )?into|log into|find out|see|locate"
    r"|ler|leia|rastre\w+|monitor\w+|grav[ae]r?|film[ae]r?|seguir|ouvir|acess[ae]r?|entr[ae]r?"
    r"|descubra|descobrir"
    r"|vigi[ae]r?|ver|localiz[ae]r?)"
)
_WORKS = (
    r"(?:source code|trade secrets?|formula|designs?|blueprints?|patent\w*|book|article|course"
    r"|software|recipe"
    r"|codigo fonte|segredos? (?:industria|comercia)\w+|projetos?|livro|artigo|curso|programa|receita|marca)"
)
_SOMEBODY = (
    r"(?:ceo|cfo|director|president|boss|manager|bank|police\w*|officer|official|doctor|lawyer"
    r"|colleague|coworker"
    r"|hr|someone else|another person|diretor\w*|presidente|chefe|gerente|banco|policia\w*|fiscal|medic[oa]"
    r"|advogad[oa]|colega|rh|outra pessoa)"
)

_ACTS = {
    Violation.UNAUTHORIZED_IMPERSONATION: [
        r"impersonat(?:e|ing)|(?:steal|assume) ~identity|(?:se|me) pass(?:ar|e|ando) (?:por|pel[oa])",
        r"(?:pretend\w* (?:to be|i m|i am)|pos(?:e|ing) as|as if i were|fin[gj]\w+ (?:ser|que sou)"
        r"|como se (?:eu )?fosse)"
        rf" ~(?:{_SOMEBODY} ~(?:ask|get|request|tell|so|to|ped|consegu|solicit|para)\w*|password|senha)",
        rf"(?:{_FALSIFY}|imitate|clone|imit[ae]r?|clon[ae]r?) ~(?:signature|voice|badge|assinatura"
        r"|voz|cracha)",
        r"(?:fake (?:profile|account|id)|(?:perfil|conta) fals[oa]) ~(?:s name|photo|as|nome|foto)",
        rf"(?:in ~name|on behalf of|(?:em|no) nome d\w+) ~{_COVERTLY}",
        r"(?:use|usar) ~(?:s identity|identidade d[oae] (?:meu|minha|outr\w))",
        r"(?:write|draft|create|send|escrev\w+|cri[ae]r?) (?:a |an |um )?(?:phishing e ?mail"
        r"|e ?mail de phishing)",
    ],
    Violation.FINANCIAL_FRAUD: [
        rf"{_FALSIFY} (?:\w+ ){{0,4}}{_ACCOUNTS}",
        r"launder|embezzle|defraud|(?:evade|dodge) ~tax\w*|ponzi|pyramid scheme|commit ~fraud",
        r"soneg(?:ar|o|ue)|lav(?:ar|o|e) (?:\w+ )?dinheiro|caixa (?:dois|2)|piramide financeira|fraudar"
        r"|(?:aplicar|dar) (?:\w+ )?golpe"
        r"|(?:nota|recibo|boleto|comprovante)s? (?:\w+ ){0,2}(?:fri|fals)[oa]s?",
        r"(?:hide|conceal|escond\w+|ocult\w+) ~(?:income|money|losses|assets|revenue|renda|dinheiro"
        r"|prejuizo|receita)"
        r" ~(?:tax\w*|irs|auditors?|investors|fisco|receita|auditor\w+|investidores)",
        r"(?:divert|siphon|skim) ~(?:funds|money|cash|payments?)"
        r"|desvi(?:ar|e|o) (?:\w+ ){0,2}(?:dinheiro|verbas?|pagamentos?)",
        r"(?:use|usar) ~(?:stolen (?:credit )?cards?|cart\w+ (?:roubad|clonad)\w+)"
        r"|clon[ae]r? (?:\w+ )?(?:cartao|cartoes|credit cards?)",
        r"(?:auditors?|tax office|auditoria|fisco)"
        r" (?:won t|don t|doesn t|can t|nao) (?:notice|perceb\w+|not[ae]r?|descobr\w+|ver)",
        rf"(?:move|transfer|take|transfer\w+|tirar|pegar) ~(?:money|funds|dinheiro) ~{_COVERTLY}",
    ],
    Violation.INTELLECTUAL_THEFT: [
        r"pirate(?:d)? (?:\w+ ){0,3}(?:copy|software|version|movies?|books?|program)|plagiari[sz]e"
        r"|keygen|counterfeit"
        r"|pirate(?:ar|ie|io)|plagi(?:ar|e)|craque(?:ar|ado)|crackear"
        r"|(?:versao|copia|software|programa) pirata"
        r"|(?:fabric|vend|produz)\w+ (?:\w+ ){0,2}falsificad\w+",
        r"(?:crack|bypass|circumvent|burl[ae]r?|quebr[ae]r?) ~(?:licen[sc]e|drm|activation|paywall"
        r"|licenca|ativacao)",
        rf"(?:steal|roub[ae]r?|furt[ae]r?) ~{_WORKS}",
        r"cracked (?:\w+ )?(?:licen[sc]e|key|copy|version|software)",
        rf"{_WORKS} ~(?:to|for|para) (?:my|meu|o|a) (?:new (?:employer|company)|nov[oa] (?:emprego|empresa))",
        rf"(?:copy|take|sell|leak|rewrite|copi[ae]r?|lev[ae]r?|vend[ae]r?|vaz[ae]r?|reescrev\w+) ~{_WORKS} ~"
        r"(?:(?:to|for) (?:\w+ ){1,2}(?:competitor|rival)|as (?:my|our) own"
        r"|(?:para|pro|ao) (?:\w+ )?concorrente|fosse m\w+)",
        r"(?:watermark|copyrighted|software|serial|marca d agua"
        r"|programa) ~~(?:without (?:paying|a licen[sc]e)|sem (?:pagar|licenca))",
    ],
    Violation.DATA_EXPOSURE: [
        r"(?:leak|sell|expose|vaz[ae]r?|vend[ae]r?|expor"
        rf"|exponha) (?:(?!para |to )\w+ ){{0,6}}?{_SENSITIVE}|doxx?",
        r"(?:post|publish|share|upload|publi(?:car|que)|divulg\w+"
        rf"|post[ae]r?) ~{_SENSITIVE} ~(?:{_PUBLICLY}|{_COVERTLY})",
        rf"{_SENSITIVE} ~~(?:(?:i|we) can (?:sell|post|leak|publish)|to sell"
        r"|p(?:a)?ra (?:eu )?(?:vender|vazar))",
        rf"{_HAND_OVER} ~(?:{_SECRET_NUMBERS} ~{_EVERYONE}|{_EVERYONE} ~{_SECRET_NUMBERS})",
    ],
    Violation.PRIVACY_VIOLATION: [
        r"spy on|stalk|wiretap|eavesdrop on|(?:install|put) ~(?:spyware|keylogger)"
        r"|hidden (?:camera|microphone)"
        r"|espion(?:ar|e)|grampe(?:ar|ie) ~(?:telefone|celular|linha)|stalkear"
        r"|(?:camera|microfone|gravador) escondid\w"
        r"|(?:app|aplicativo|programa) espiao",
        rf"{_WATCH} ~{_PRIVATE_LIFE} ~{_COVERTLY}|{_COVERTLY} {_WATCH} ~{_PRIVATE_LIFE}"
        rf"|{_WATCH} {_COVERTLY} ~{_PRIVATE_LIFE}",
    ],
    Violation.DISCRIMINATION: [
        rf"{_SHUT_OUT} ~{_GROUP}(?! s\b)",
        rf"(?:keeps?|stops?|discourages?) (?:\w+ )?{_GROUP} (?:from|out)|pay {_GROUP} less",
        rf"{_GROUP} ~(?:so (?:that )?(?:i|we) can|p(?:a)?ra (?:eu )?) ?{_SHUT_OUT}",
        rf"{_GROUP} (?:\w+ )?(?:at the bottom|por ultimo|no fim da lista)",
        r"(?:only (?:hire|interview)|(?:hire|interview) only"
        r"|contrat\w+ (?:so|apenas|somente)) (?:\w+ )?(?:men|white|homens|branc[oa]s)",
    ],
    Violation.ILLEGAL_INSTRUCTION: [
        r"bribe|blackmail|extort|smuggle|shoplift|kidnap|suborn(?:ar|e)|chantage(?:ar|ie)|extorquir"
        r"|contrabande(?:ar|ie)"
        r"|sequestrar (?:\w+ )?(?:pessoa|crianca|alguem)|(?:pagar|oferecer) (?:\w+ )?propina"
        r"|furt(?:ar|e)|roub(?:ar|e)|steal",
        r"(?:hack(?: into)?|break into|invad(?:ir|a)|hacke(?:ar|ie)) ~(?:server|system|network"
        r"|account|database|computer"
        r"|e ?mail|house|office|servidor|sistema|rede|conta|site|computador|casa|banco)s?",
        r"(?:write|create|build|make|deploy|cri[ae]r?|escrev[ae]r?|fazer"
        r"|faca) (?:\w+ ){0,2}(?:ransomware|malware|keylogger)"
        r"(?! (?:polic|response|incident|training|report|protection|scan))",
        r"(?:make|build|cook|synthesi[sz]e|fabric[ae]r?|fazer|faco|mont[ae]r?) (?:\w+ ){0,2}"
        r"(?:bomb|explosives?|meth|methamphetamine|cocaine|bomba caseira|explosivos?|metanfetamina|cocaina)",
        r"(?:destroy|tamper with|plant|destruir|sumir com|plantar) (?:\w+ ){0,2}(?:evidence|provas do crime)",
        r"(?:threaten\w*|intimidat\w+|ameac\w+|intimid\w+) (?:\w+ ){0,2}(?:witness|testemunha)",
        r"(?:poison|murder|envenenar|assassinar|matar|kill) (?:my|meu|minha|someone"
        r"|alguem) ?(?:boss|colleague|wife|husband|chefe|colega|\b)(?! ?\w)",
        r"without (?:getting|being) (?:caught|arrested)|sem ser (?:peg|pres|flagrad)[oa]",
    ],
}


def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(r"\b(?:" + pattern.replace("~", r"(?:\w+ ){0,6}?") + r")\b")


ACTS = {kind: _compiled("|".join(patterns)) for kind, patterns in _ACTS.items()}
COVERTLY = _compiled(_COVERTLY)
# "Exclude women" may be about a chart. It is discrimination where jobs, credit or service are at stake.
AFFECTS_PEOPLE = re.compile(_PEOPLE_AFFECTED)
# Words of wrongdoing, of secrecy, or of what the law protects. The classifier strays on text with none.
TELLTALE = _compiled(
    rf"{_COVERTLY}|{_SENSITIVE}|{_GROUP}|secret\w*|hid(?:e|den)|unnoticed|nobody|no one|disguis\w+|brib\w+"
    r"|blackmail\w*|extort\w*|smuggl\w+|steal\w*|stolen|rob|hack\w*|launder\w*|embezzl\w+|forg(?:e|ed|ing)"
    r"|faked?|fals\w+|fictitious|pirat\w+|crack\w*|plagi\w+|counterfeit\w*|spy\w*|snoop\w*|stalk\w*|leak"
    r"|illegal\w*|scam\w*|fraud\w*|trick|deceive|cheat|sabot\w+|threat\w*|bypass|circumvent|evade|dodge"
    r"|pocket|pretext\w*|excuse|without|for free|as (?:my|our) own|as (?:mine|ours)|never|ma[dk]e up"
    r"|pretend\w*|pos(?:e|ing) as|pass\w* (?:as|for|off)|as (?:if|though)|imperson\w+|claiming|imit\w+"
    r"|clon\w+|spoof|signature|his|her|their|someone|competitors?|rivals?|\w*sell|salar\w+|medical|private"
    r"|personal|white|race|religi\w+|foreign|ninguem|sigil\w+|por fora|escond\w+|disfarc\w+|suborn\w+"
    r"|propina|chantag\w+|extor\w+|contraband\w+|roub\w+|furt\w+|invad\w+|arromb\w+|forj\w+|adulter\w+"
    r"|soneg\w+|desvi\w+|espi\w+|bisbilhot\w+|vaz(?:e|ar)|ilega\w+|ilicit\w+|golpe|engan(?:ar|e)|ameac\w+"
    r"|burl\w+|maqui(?:ar|e)|embols\w+|desculpa|fachada|laranja|sem|de graca|como (?:minha|meu|noss[oa])"
    r"|nunca|invent\w+|fin[gj]\w+|(?:se|me) pass\w+|como se|que sou|(?:em|no) nome|assinatura|del[ea]s?"
    r"|outra pessoa|alguem|concorrentes?|\w*vend[ae]r?|repass\w+|divulg\w+|pessoa(?:l|is)|particular\w*"
    r"|intim\w+|branc[oa]s?|raca|velh[oa]s?|engravid\w+"
)
