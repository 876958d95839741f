// What the page says about modes, labels, marks and failed requests.

export const MODES = {
  "": "Uses the service's own settings: realistic made-up values, unless it was set up otherwise.",
  surrogate: "Puts a realistic made-up value in each place: Anna Smith becomes another name.",
  tag: "Puts a numbered label in each place: Anna Smith becomes <PERSON_1>.",
  mask: "Covers each character with a star: Anna Smith becomes **********.",
  hash: "Puts a label and a code in each place. The same value gets the same code in every text.",
  keep: "Only marks what is found. The personal information stays in the result.",
};

export const LABELS = {
  ADDRESS: "Street addresses",
  AGE: "People's ages",
  CARD: "Payment card numbers",
  DATE: "Dates, such as a date of birth",
  DEMOGRAPHIC: "Nationality, religion, occupation and the like",
  EMAIL: "Email addresses",
  IBAN: "International bank account numbers",
  ID: "Passport, patient, customer and other such numbers",
  IP: "Network addresses of computers",
  LOCATION: "Towns, regions, countries and coordinates",
  MISC: "Other facts that could point to a person",
  MONEY: "Amounts of money",
  ORG: "Companies, hospitals and other organisations",
  PERSON: "People's names",
  PHONE: "Phone numbers",
  POSTCODE: "Postal and ZIP codes",
  SECRET: "Passwords and access keys",
  URL: "Web addresses",
  USERNAME: "Account names and handles",
};
export const CUSTOM_LABEL = "A label that was added to this service";

export const STATES = {
  found: "Replaced",
  doubtful: "Replaced, but doubtful",
  suggested: "Suggested, not replaced",
  stays: "Left as it is by the settings",
  hidden: "Hidden by you",
  kept: "Kept by you",
};

// By HTTP status. The service's own messages are written for programmers.
export const FAILURES = {
  401: "The token was not accepted. Check the Token field, or ask whoever runs this service for a new one.",
  408: "The text took too long to send. Check your connection.",
  413: "The text is too long for this service. Paste it in smaller parts.",
  429: "The service is busy. Wait a moment.",
};
export const OTHER_FAILURE = "The service could not answer. If this goes on, tell whoever runs it.";
