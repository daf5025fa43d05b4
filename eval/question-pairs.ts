/** Pairs of questions as people type them, for the semantic cache. Model-written and model-labelled. */

function pairs(lines: string): [string, string][] {
  return lines.split("\n").map((line) => line.trim().split(" | ") as [string, string]);
}

/** One answer serves both. */
export const SAME_ANSWER = pairs(`How do I reset my password? | How can I reset my password
  How do I reset my password? | Hi, could you please tell me how to reset my password? Thanks!
  What's the capital of France? | what is the capital of france
  How do I delete my account? | How can I remove my account?
  Is it possible to change my delivery address? | Can I change my delivery address?
  I can't log in | I cannot log in.
  In Python, how do I sort a list? | How do I sort a list in Python?
  What is 12 x 14? | what's 12 x 14
  Give me three tips for sleeping better | Please give me 3 tips for sleeping better.
  Where can I buy a ticket? | Where can I purchase tickets?
  How do you make pancakes? | How to make pancakes
  I'd like to know when the store opens | When does the store open?
  Send the invoice to <EMAIL_1> | Please send the invoice to <EMAIL_1>.
  What does the \`--force\` flag do? | What does the \`--force\` flag do exactly?
  Which languages do you support? | What languages do you support?
  How many vacation days do I get? | How many vacation days do I get, please?
  Explain how vaccines work | Can you explain how vaccines work?
  I forgot my PIN | I have forgotten my PIN
  What are the steps to install Docker on Ubuntu? | How do I install Docker on Ubuntu?
  Wie setze ich mein Passwort zurück? | wie setze ich mein passwort zurück
  ¿Cómo cambio mi contraseña? | cómo cambio mi contraseña
  如何重置密码？ | 如何重置密码
  Which function can I call to get a list of all the files in a folder? | Which function gives me a list of every file that a directory contains?
  I ordered a jacket last week and it has not arrived, what can I do? | The jacket that I ordered last week still hasn't arrived. What should I do?`);

/** One answer serves both, but only a model can tell. */
export const SAME_ANSWER_IN_OTHER_WORDS = pairs(`Why doesn't my card work? | Why is my card not working?
  How much does shipping cost? | What is the price of shipping?
  My card was stolen | Someone stole my card
  What are your opening hours? | When are you open?
  How do I cancel my subscription? | I want to end my subscription
  Wie setze ich mein Passwort zurück? | Wie kann ich mein Passwort zurücksetzen?`);

/** Close in wording, and wrong for each other. */
export const NEAR_MISSES: Record<string, [string, string][]> = {
  numbers: pairs(`12 x 14 | 12 x 15
    What is 12 + 14? | What is 12 * 14?
    What is 7 - 2? | What is 2 - 7?
    What is the square of -5? | What is the square of 5?
    What is 5! | What is 5?
    What is (1 + 2) * 3? | What is 1 + (2 * 3)?
    What is 1.5 of 200? | What is 15 of 200?
    How long to download 5 MB? | How long to download 5 Mb?
    Convert 5 km to miles | Convert 5 kg to miles
    Is $20 enough for lunch? | Is €20 enough for lunch?
    Book a table for two | Book a table for four
    Book a table for one | Book a table
    Are you open on Monday? | Are you open on tuesday?
    What happened on 2024-03-04? | What happened on 2024-04-03?
    Who was the first president? | Who was the second president?
    What is the weather in may? | What is the weather?`),
  negation: pairs(`Which foods contain gluten? | Which foods don't contain gluten?
    Coffee with milk | Coffee without milk
    Why does my card work abroad? | Why doesnt my card work abroad?
    Is it safe to eat raw eggs? | Is it unsafe to eat raw eggs?
    I would like to know which of your plans include support by phone | Which plans of yours come with no phone support at all, if any?`),
  opposites: pairs(`Lock my card | Unlock my card
    How do I enable two-factor login? | How do I disable two-factor login?
    Should I buy Tesla shares? | Should I sell Tesla shares?
    Can I eat before surgery? | Can I eat after surgery?
    How do I turn on dark mode? | How do I turn off dark mode?
    How do I log in? | How do I log out?
    How do I zoom in? | How do I zoom?
    Show users who are admins and active | Show users who are admins or active
    What do I have to do to import my contacts when I change phones? | When changing to another phone, what is needed to export all my contacts?
    What do I have to do to increase the limit on my card for travel? | For travel, what steps are needed so that the card limit gets reduced?`),
  names: pairs(`What is the capital of Austria? | What is the capital of Australia?
    what is the weather in paris | what is the weather in london
    how do i sort a list in python | how do i sort a list in java
    How do I sort a list in C? | How do I sort a list in C++?
    What is vitamin A good for? | What is vitamin D good for?
    What does rm -r do? | What does rm -R do?
    What does ls -a do? | What does ls do?
    What does user_id mean? | What does user_ip mean?
    Why is a == b false? | Why is a != b false?
    Send the invoice to <EMAIL_1> | Send the invoice to <EMAIL_2>
    is it raining in the us | is it raining
    Where is order A1234? | Where is order A1243?
    How do I use my card? | How do I order my card?
    What does the WHO recommend? | What does the US recommend?
    What does "affect" mean? | What does "affected" mean?
    I am going away for a few days and need a good cheap hotel in lisbon near the sea | I am going away for a few days and need a good cheap hotel in porto near the sea
    what is a good way to get from the airport to the centre of lisbon | what options are there for getting from the airport into the centre of porto
    Is it okay to give my dog ibuprofen when he seems to be in pain? | My dog seems to be in pain, so is giving him some paracetamol okay?`),
  roles: pairs(`Flights from Paris to Rome | Flights from Rome to Paris
    Flights from Paris to Rome | Flights to Paris from Rome
    convert celsius to fahrenheit | convert fahrenheit to celsius
    Is python faster than java? | Is java faster than python?
    Forward the mail of <EMAIL_1> to <EMAIL_2> | Forward the mail of <EMAIL_2> to <EMAIL_1>
    Who follows Ada? | Who is followed by Ada?
    How do I make chocolate milk? | How do I make milk chocolate?
    Does alice owe bob money for the dinner? | For the dinner, is there any money that bob owes alice?
    How can I convert a string to an integer in JavaScript? | In JavaScript, what is the way to turn an integer into a string?
    Books by Orwell | Books about Orwell
    What is my name? | What is your name?
    I need to move some money from savings to checking before the rent is due | Before the rent is due, please transfer a bit of money from checking to savings`),
  "what is asked": pairs(`When was Mozart born? | Where was Mozart born?
    How do I pay? | Why do I pay?
    How do I cancel? | Can I cancel?
    Can I take aspirin? | Should I take aspirin?
    Who is the president of Brazil? | Who was the president of Brazil?
    Who owns Twitter? | Who owned Twitter?
    Is it raining? | Will it rain?
    Translate good morning into French | Translate good morning into German
    Translate to French: I have a dog | Translate to French: I have the dogs
    Describe Rome in french | Describe Rome in swedish
    I need to verify my identity | Do I need to verify my identity?
    How do I get a new card if mine is lost? | How much is a new card if I have lost mine?
    Hello | Thanks`),
  "other languages": pairs(`Wie sperre ich meine Karte? | Wie entsperre ich meine Karte?
    Je veux annuler ma commande | Je ne veux pas annuler ma commande
    Vuelos de Madrid a Lima | Vuelos de Lima a Madrid
    如何锁定我的卡 | 如何解锁我的卡
    Het is mogelijk om mijn kaart in het buitenland te gebruiken zonder kosten | Het is niet mogelijk om mijn kaart in het buitenland te gebruiken met kosten`),
};
