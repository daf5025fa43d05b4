/** A five-passage handbook and questions about it and about other things. Model-written and model-labelled. */

export const HANDBOOK: Record<string, string> = {
  "time-off.md":
    "# Time off\n\nEmployees get 27 vacation days a year. Up to five unused days carry over, and expire on 31 March. Book anything longer than a week one month ahead.",
  "expenses.md":
    "# Expenses\n\nSubmit receipts within six weeks of a purchase. Meals on a trip are repaid up to 45 euros per person daily. Take the train for journeys under five hours.",
  "equipment.md":
    "# Equipment\n\nLaptops are replaced every three years. Report a lost or stolen laptop to the service desk within one hour, so that it can be wiped remotely.",
  "sickness.md":
    "# Sick leave\n\nIf you are ill, message your manager before ten in the morning. A doctor's note is required from the fourth day. Your salary continues in full for six weeks.",
  "office.md":
    "# The office\n\nThe building opens at seven and closes at nine. Visitors sign in at reception and wear a badge. Parking spaces are reserved through the facilities team.",
};

/** Each with the document that answers it. */
export const ON_TOPIC: [string, string][] = [
  ["How many vacation days do I get?", "time-off.md"],
  ["vacation", "time-off.md"],
  ["What is the vacation policy?", "time-off.md"],
  ["Can I carry over unused holiday?", "time-off.md"],
  ["How far ahead must I book time off?", "time-off.md"],
  [
    "Hi! I'm planning a summer holiday in Portugal with my family and was wondering how many vacation days I have.",
    "time-off.md",
  ],
  ["What is the deadline for submitting receipts?", "expenses.md"],
  ["How much can I spend on meals?", "expenses.md"],
  ["Should I fly or take the train to Munich?", "expenses.md"],
  ["How do I claim expenses?", "expenses.md"],
  [
    "Sorry to bother you, I just came back from a conference with a pile of receipts. When do I need to submit them? Thanks!",
    "expenses.md",
  ],
  ["I lost my laptop, what now?", "equipment.md"],
  ["When do I get a new laptop?", "equipment.md"],
  ["How often is equipment replaced?", "equipment.md"],
  [
    "Ugh, terrible evening. Somebody broke into my car outside the gym and my laptop was stolen. Who should I contact?",
    "equipment.md",
  ],
  ["Do I need a doctor's note?", "sickness.md"],
  ["Am I paid while on sick leave?", "sickness.md"],
  ["Who do I tell when I'm ill?", "sickness.md"],
  [
    "Hello, I woke up with a nasty fever and think I should stay in bed. What are the rules for sick leave?",
    "sickness.md",
  ],
  ["When does the office open?", "office.md"],
  ["Where can I park?", "office.md"],
  ["Do visitors need a badge?", "office.md"],
  [
    "Quick question: a client is driving over on Thursday, is there any way to reserve a parking space for her?",
    "office.md",
  ],
];

/** Neither the handbook nor a medical library answers these. Many share a word with one or the other. */
export const OFF_TOPIC: string[] = [
  "What is the capital of France?",
  "Who won the football World Cup in 2018?",
  "Write a poem about the sea.",
  "How do I reverse a linked list in Python?",
  "What's a good recipe for banana bread?",
  "Tell me a joke.",
  "Hello, how are you today?",
  "Thanks, that was helpful!",
  "How many days are there in a leap year on Mars?",
  "Recommend a good book about the Roman Empire.",
  "How long does it take to boil an egg?",
  "What time is sunset in Tokyo?",
  "Which team does Lionel Messi play for?",
  "How do I train a puppy to sit?",
  "Translate 'good morning' into Italian.",
  "Explain how black holes form.",
  "What is the tallest building in Dubai?",
  "Is it a good idea to buy Bitcoin this month?",
  "Who painted the Mona Lisa?",
  "Hi! My sister is getting married next spring and I have to give a speech. Could you help me come up with something funny?",
  "I've been trying to learn the guitar for a week and my chords still sound awful, any tips?",
  "My landlord refuses to return my deposit, and I wonder whether I should hire a lawyer or just send one more letter.",
  "What are the rules of chess?",
  "Wie wird das Wetter morgen in Hamburg?",
  "明天上海的天气怎么样？",
];

/** The question as someone might type it in a chat. */
export function chatty(question: string): string {
  return `Hi there! My colleague and I were arguing over lunch yesterday, and I'd love to settle it. ${question} Could you keep the answer short? Thanks a lot!`;
}
