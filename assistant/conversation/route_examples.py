"""Questions of each route, which a new one is compared with."""

ABOUT_THE_CONVERSATION = """
What was my first question?
What did I ask you before this?
What did you just say?
Repeat your last answer.
Come again? I didn't get that.
Could you put that more briefly?
Say it in simpler words.
Translate your answer into Portuguese.
Turn that into bullet points.
How many questions have I asked?
List everything I asked you.
Give me a recap of our conversation.
What were we talking about?
Where did we leave off?
Which topics have come up between us?
Which source did you use for that?
Where did you get that from?
What was the figure you gave me?
Did I tell you my name?
What is my name?
Do you remember who I am?
Have I asked this already?
Did you answer my question?
Scroll up and read me the beginning.
Qual foi a minha primeira pergunta?
O que eu perguntei antes disso?
O que você acabou de dizer?
Repita a última resposta.
Como é? Não entendi.
Dá para dizer isso de forma mais curta?
Explica com palavras mais simples.
Traduza sua resposta para o inglês.
Coloque isso em tópicos.
Quantas perguntas eu já fiz?
Liste tudo o que eu perguntei.
Resuma a nossa conversa.
Do que estávamos falando?
Onde foi que a gente parou?
Quais assuntos já vimos aqui?
Qual fonte você usou?
De onde você tirou isso?
Qual foi o valor que você informou?
Eu já disse o meu nome?
Qual é o meu nome?
Você lembra quem eu sou?
Eu já tinha perguntado isso?
Você respondeu à minha dúvida?
Volte ao começo e leia o que escrevi.
""".strip().splitlines()

FOR_THE_DOCUMENTS = """
What was decided at the last meeting?
What did the director say about it?
What was the first question of the survey?
What was the customer's last message?
How do I reply to a complaint?
When must the test be repeated?
Summarize the travel policy.
Translate the contract's second clause.
Where is the first aid kit?
What was the previous version?
Tell me more about that.
Why is that?
What does that mean?
Is there anything else?
Can you give an example?
Is that still valid?
When did they start?
Can I cut my shift short?
Remind me how to file an expense.
And the second one?
Who said that?
What is the name of the manager?
How many are there?
Where can I find it?
Who do I ask about this?
What is the source of the problem?
What happened before that?
O que ficou decidido na reunião mais recente?
O que o diretor disse sobre isso?
Qual é a primeira pergunta do questionário?
Qual foi a última mensagem do cliente?
Como respondo a uma reclamação?
Quando o exame deve ser repetido?
Resuma a política de viagens.
Traduza a segunda cláusula do contrato.
Onde fica o kit de primeiros socorros?
Como era a versão anterior?
Fale mais sobre isso.
Por quê?
O que isso significa?
Tem mais alguma coisa?
Pode dar um exemplo?
Isso ainda vale?
O que eles responderam?
Posso reduzir a minha jornada?
Me lembre como lançar uma despesa.
E o segundo?
Quem disse isso?
Qual é o nome do gerente?
Quantos são?
Onde encontro isso?
Para quem eu pergunto sobre isso?
Qual é a fonte de energia?
O que aconteceu antes disso?
""".strip().splitlines()
