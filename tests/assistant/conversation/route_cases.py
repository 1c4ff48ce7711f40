"""Model-written and model-labelled questions of each route. None is among the router's examples."""

HISTORY = {
    "en": [
        "How long is the warranty on the Aurora pump?",
        "Eighteen months.",
        "Who approves refunds?",
        "Dalva.",
    ],
    "pt": ["Qual a garantia da bomba Aurora?", "Dezoito meses.", "Quem aprova reembolsos?", "A Dalva."],
}

CONVERSATION = {
    "en": """
What was the first thing I asked?
Remind me what my second question was.
What was your previous answer?
repeat that
Say that again, please.
Sorry, I missed that. Once more?
What did you say about the warranty?
How many months did you say it was?
Who did you say approves refunds?
What was the name you mentioned a moment ago?
You mentioned a deadline earlier, what was it?
Can you make that shorter?
Too long. One sentence please.
tl;dr
Put your last reply in a table.
Rewrite that for a ten-year-old.
Could you rephrase it in a friendlier tone?
Translate that to German.
Now in Portuguese, please.
How many things have I asked you so far?
Summarise this chat.
Can you sum up what we've covered?
Which of my questions was about refunds?
Did I already ask about the pump?
Have we talked about holidays yet?
What were we discussing before the refunds?
What document did you cite for the warranty?
Where did that come from?
What's your source?
Which product did I name at the start?
What department did I say I work in?
Go back to your first answer and repeat it.
Read my last message back to me.
I lost track, what was I asking?
What language did I write my first message in?
Did your two answers contradict each other?
Was my first question about the pump or the refunds?
What topic did we start with?
Show me the chat history.
What have you told me up to now?
What's the last thing you told me?
Give me the same answer as a list.
Explain your last answer like I'm five.
Who am I?
Thanks, that helps!
My phone rang and I got distracted. What were you saying?
Just got back from the warehouse. Can you recap?
Before I forget: did I give you my badge number?
What was it I wanted to know about the pump?
Which did I ask about first, the pump or the refunds?
Earlier you gave me a duration. What was it?
You told me a name before. Say it again.
Have I mentioned Recife at any point?
Could you restate that?
Condense your previous reply.
What were your exact words?
Number the things I've asked.
Did I say Aurora or Boreal?
What's the gist of everything so far?
Who did I say I was?
Wait, what did I ask two messages ago?
Could you go over that last bit again?
I spaced out. What was that?
Rewrite your answer as an email to my boss.
Make that sound more formal.
Was it eighteen or eighty months you said?
Which names have come up in this thread?
What's been covered here so far?
Did you already tell me who approves refunds?
In which message did I bring up the pump?
Put everything you've told me into one paragraph.
What was the very first thing you said to me?
Can you spell the name you just gave?
Cut that down to half the length.
How did I phrase my earlier question?
Quote my opening message word for word.
Am I repeating myself?
Remind me of the number from your first reply.
What was the question again?
Is this the first time I'm asking about refunds?
Dumb that down for me.
What did you tell me right after I asked about the warranty?
Good morning
ok, thank you very much
""",
    "pt": """
Qual foi a primeira pergunta?
Qual foi a segunda coisa que perguntei?
Qual foi a sua resposta anterior?
repete
Pode repetir, por favor?
Não entendi, fala de novo.
O que você disse sobre a garantia?
Quantos meses você falou mesmo?
Quem vc disse que aprova o reembolso?
Qual era o prazo que você mencionou?
Você citou um nome agora há pouco, qual era?
Encurta isso.
Ficou muito longo, resume em uma frase.
Resume essa resposta pra mim.
Coloca a última resposta em uma tabela.
Reescreva isso de um jeito mais educado.
Traduz pro alemão.
Agora em inglês.
Quantas perguntas fiz até agora?
Me dá um resumo deste papo.
Recapitule o que discutimos.
Qual das minhas perguntas era sobre reembolso?
Eu já perguntei da bomba?
Já falamos de férias?
Qual era o assunto antes do reembolso?
Que documento você citou para a garantia?
De onde veio essa informação?
Qual a fonte?
Qual produto eu citei no começo?
Em que setor eu disse que trabalho?
Volta na primeira resposta e repete.
Leia minha última mensagem.
Esqueci o que eu tinha perguntado.
Suas duas respostas se contradizem?
Com que assunto começamos?
Mostra o histórico da conversa.
O que você já me contou até aqui?
Qual foi a última coisa que você falou?
Manda a mesma resposta em tópicos.
Você já me respondeu isso?
Como eu me chamo?
Qual foi a pergunta que fiz antes dessa?
Explique melhor o que você acabou de escrever, sem jargão.
Valeu, ajudou muito!
Fui atender o telefone. Onde paramos?
Voltei do depósito agora. Do que a gente falava?
Antes que eu esqueça: eu te passei minha matrícula?
O que eu queria saber da bomba mesmo?
Perguntei primeiro da bomba ou do reembolso?
Você me deu um prazo antes. Qual era?
Em algum momento eu falei de Recife?
Como foi que eu abri essa conversa?
Quais foram suas palavras exatas?
Eu disse Aurora ou Boreal?
Por onde a gente começou?
Dá uma enxugada nessa resposta.
me manda dnv
Qual era minha dúvida inicial?
Isso que você falou por último, repete?
Peraí, o que eu perguntei duas mensagens atrás?
Hã? Não peguei, manda de novo.
Transforma essa resposta num e-mail para o meu chefe.
Deixa isso mais formal.
Era dezoito ou oitenta meses que você tinha dito?
Quais nomes apareceram nesta conversa?
O que já foi dito até aqui?
Em qual mensagem eu falei da bomba?
Junta tudo o que você me disse num parágrafo só.
Soletra o nome que você acabou de passar.
Corta pela metade essa resposta.
Com quais palavras eu fiz a pergunta anterior?
Qual era a pergunta mesmo?
Me relembra o número da sua primeira resposta.
É a primeira vez que pergunto de reembolso?
Explica de novo, mais devagar.
Qual foi o último assunto que tratamos?
Enumere os tópicos que abordamos.
Do que eu tava falando mesmo?
Diz isso de um jeito que uma criança entenda.
Quantas respostas você já me deu?
Essa foi a minha terceira pergunta?
Reformula, por favor, ficou confuso.
Retoma o que você explicou sobre a garantia.
Você pode listar as dúvidas que eu trouxe hoje?
Quais valores foram citados acima?
Oi, tudo bem?
obrigada
""",
}

DOCUMENTS = {
    "en": """
What came out of the last board meeting?
Who is trained in first aid?
What did the CEO say about hiring?
Do I have to repeat the test if I fail?
Repeat the test after how many days?
How often do we repeat the fire drill?
What did we decide in the March meeting?
What did we discuss at the last sales meeting?
What did we tell the customer about the delay?
What was the first question in the auditor's checklist?
What was the supplier's last reply?
What is the response time for priority one?
Summarize the refund policy.
Give me a summary of the last quarter.
Who translates the manuals?
Translate the safety notice for the night shift.
Can I shorten my notice period?
You said eighteen months. Does that cover labour?
Where do I download the form you mentioned?
As you said, Dalva approves. Who stands in for her?
What do you mean by refund?
Can you tell me who signs contracts?
Could you list the holidays?
And the previous model?
And the first one?
What about last year?
Why?
Tell me more.
Are you sure that is still the rule?
Is there a transcript of the conversation with the bank?
How long are chat messages kept?
Who do I send my question about payroll to?
How do I change my out-of-office message?
What is the main source of revenue?
Which documents do I need to travel?
Thanks! And how do I claim it?
Hello, where is the canteen?
I asked for a refund last week, when is it paid?
I was told there is a bonus. Is that true?
What does the handbook say above the signature line?
Can I leave earlier on Fridays?
What did I agree to in the confidentiality agreement?
How many questions are on the safety exam?
What is my holiday allowance?
Did we send the invoice to Orla Foods?
Is it ok?
One last question: who keeps the keys?
Second question, how do I book a car?
My first question is about overtime pay.
Next question. Where do visitors park?
Sorry to repeat myself, but how do I get a new badge?
In short, who pays for shipping?
Briefly, what is the dress code?
Forget what I asked. What time does the gate close?
Thanks for your answer. Who audits the refunds?
You mentioned Dalva. What's her extension?
What is the response time?
Where is the canteen? Thanks!
Same question for the Boreal pump.
What did I miss at yesterday's briefing?
What was my last payslip?
Again, for part-time staff?
What did Dalva write in her message to the team?
What was said about overtime at the town hall?
What topics were covered in the induction course?
What was the answer from legal?
What did we quote Orla for the pump?
Who should I ask if I forgot my password?
Remind me how to book a meeting room.
Can you explain the refund process step by step?
Tell me again why we need two signatures on cheques?
Is the handbook available in Spanish?
What happens after I have sent the claim?
How does that compare with the previous contract?
What came before the Aurora?
What questions should I ask a candidate?
Give me a short summary of the incident report.
What were the last three orders?
Do you know what the first step is?
I mentioned the pump; what is its voltage?
Anything newer than that?
What did she say?
Back to the pump: what does it weigh?
Going back to my first question, does the warranty cover rust?
""",
    "pt": """
O que foi decidido na última reunião do board?
Quem tem curso de primeiros socorros?
O que a presidente disse sobre contratações?
Preciso repetir o teste se reprovar?
Repita o teste depois de quantos dias?
O que discutimos na reunião de março?
O que a gente combinou com o fornecedor?
O que falamos para o cliente sobre o atraso?
Qual foi a primeira pergunta do auditor?
Qual foi a última resposta da transportadora?
Qual o tempo de resposta do suporte?
Resuma o contrato da Orla.
Faz um resumo da ata de ontem.
Quem traduz os manuais?
Posso encurtar o aviso prévio?
Você disse dezoito meses. Isso cobre mão de obra?
Onde baixo o formulário que você mencionou?
Como você falou, a Dalva aprova. Quem a substitui?
O que você quis dizer com reembolso?
Você pode me dizer quem assina contratos?
Você sabe qual é o horário do refeitório?
E o modelo anterior?
E a primeira?
E no ano passado?
Como assim?
Me conta mais.
Tem certeza de que essa regra ainda vale?
Há ata da conversa com o banco?
Por quanto tempo as mensagens do chat ficam guardadas?
Para quem mando minha dúvida sobre a folha?
Como altero minha mensagem de ausência?
Qual a principal fonte de receita?
Quais documentos preciso para viajar?
Obrigado! E como eu aciono?
Oi, onde fica o refeitório?
Pedi um reembolso semana passada, quando cai?
Me disseram que há um bônus. É verdade?
Quem aprova compras acima de dez mil?
Posso sair mais cedo na sexta?
Quantas perguntas tem a prova de segurança?
Qual é o meu saldo de férias?
Segundo o manual, qual é a pressão máxima?
O que acontece na segunda?
Quanto vendemos até agora?
Voltando à bomba: quanto ela pesa?
Voltando à minha primeira pergunta, a garantia cobre ferrugem?
Tenho uma pergunta sobre o plano de saúde.
Qual foi o último pedido da Orla?
Qual é a população de Marte?
Última pergunta: quem fica com as chaves?
Minha segunda dúvida é sobre hora extra.
Só mais uma pergunta, onde o visitante estaciona?
Desculpa perguntar de novo, mas como tiro outro crachá?
Resumindo, quem paga o frete?
Em poucas palavras, qual é a regra de vestimenta?
Esquece o que eu perguntei. Que horas fecha o portão?
Obrigado pela resposta. Quem audita os reembolsos?
Você falou da Dalva. Qual o ramal dela?
Mesma pergunta para a bomba Boreal.
Já que você citou a garantia, ela cobre ferrugem?
Onde fica o refeitório? Obrigada!
Minha última pergunta, prometo, tem estacionamento?
O que a gente fala para o motorista atrasado?
O que a Dalva escreveu na mensagem para a equipe?
O que foi dito sobre horas extras na assembleia?
Quais assuntos foram tratados no treinamento?
Qual foi a resposta do jurídico?
Me lembra como reservo uma sala?
Explica o processo de reembolso passo a passo.
O manual existe em inglês?
Meu gerente negou quando perguntei, o que faço?
Como isso se compara ao contrato anterior?
Que perguntas devo fazer a um candidato?
Resume o relatório do incidente em três linhas.
Quais foram os três últimos pedidos?
Falei com o RH e nada. Quem mais resolve?
O que ela respondeu?
O que respondemos à notificação da prefeitura?
Qual foi o assunto da última circular?
Quem falou por último na reunião?
Isso já aconteceu antes?
E antes disso, quem aprovava?
Qual o valor total?
Quais são os primeiros passos?
Liste os documentos sobre férias.
De onde vem a matéria-prima?
Qual documento fala disso?
""",
}


def cases():
    return [
        {
            "id": question,
            "question": question,
            "route": route,
            "history": [
                {"role": ("user", "assistant")[n % 2], "text": text}
                for n, text in enumerate(HISTORY[language])
            ],
        }
        for route, by_language in (("conversation", CONVERSATION), ("documents", DOCUMENTS))
        for language, questions in by_language.items()
        for question in questions.strip().splitlines()
    ]
