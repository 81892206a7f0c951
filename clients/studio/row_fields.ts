/** What a field of a session or ledger row may hold, judged by its name. */
import { maskContacts, maskEmails, maskNames } from "./contacts.ts";

/** The whole words that a name holds anywhere, or ends with. */
const has = (words: string): RegExp => new RegExp(`\\b(${words})s?\\b`);
const endsWith = (words: string): RegExp => new RegExp(`\\b(${words})s?$`);

/** The operator's own things, whose names are no guest's. */
const THING = "project|booth|package|frame|filter|effect|device|voucher|promo|product|template|printer";
const COUNTED = "amount|price|total|fee|tax|discount|revenue|gross|net|count|quantity|duration|balance";

const PEOPLE =
  "guest|customer|user|payer|buyer|visitor|recipient|sender|member|owner|holder|contact|pelanggan|pemesan|tamu";

const PERSON = has(PEOPLE);
const PRIVATE = has(
  "birth\\w*|dob|age|gender|address|alamat|city|zip|postal|postcode|lat|latitude|lng|lon|longitude|coordinate|geo|" +
    "location|ip|nik|passport|card|rekening|(account|va) (number|no)|token|secret|password|passcode|pin|otp|" +
    "signature|(access|download|share|gallery) (code|id)",
);
const CONTACT = has(
  "e?mail|phone|telephone|tel|telp|telepon|mobile|msisdn|hp|nomor|wa|whatsapp|whats app|telegram|instagram|ig|" +
    "line id|tiktok|handle|username",
);
/** A name such as `paidBy` or `refundTo` holds no figure, and may hold anyone's number. */
const PARTY = endsWith("by|to|from|destination|account|iban");
const FIGURE = has(`${COUNTED}|cost|payout|paid|refund|commission|credit|subtotal|earning|income|saldo`);
const COUNT = endsWith(COUNTED);
const MOMENT = endsWith("at|date|time|timestamp");
const RECORD_ID = new RegExp(
  `^id$|\\b(${THING}|session|transaction|order|invoice|withdrawal|refund|payout)s?( id)? (id|number|no|code)s?$`,
);
const REFERENCE = endsWith("id|code|ref|reference|reference (number|no)|sku|version|reason|error|step");
const CATEGORY = endsWith(
  "status|type|source|method|channel|mode|currency|category|kind|state|provider|gateway|direction|tier|plan|" +
    "layout|orientation|size|platform|locale|language|country|bank|bank name",
);
const THING_NAME = new RegExp(`\\b(${THING})s?(( ids?)? (name|title|slug|label)s?)?$`);
const PERSONS_NAME = new RegExp(`\\b(${PEOPLE}|by|(first|last|full|nick|sur)?name)s?$|\\bnama\\b`);
const DESCRIPTION = endsWith("description");

const OPAQUE_ID = /^([a-f\d]{24}|[a-f\d]{8}(-[a-f\d]{4}){3}-[a-f\d]{12})$/i;
const CODE = /^[\w#-]+([./][\w-]+)*$/;
export const ISO_TIME = /^\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d{1,9})?)?(Z|[+-]\d\d:?\d\d)?)?$/;
export const DECIMAL = /^-?(0|[1-9]\d{0,14})(\.\d{1,15})?$/;
const MAX_LABEL = 80;
const MAX_TEXT = 500;
/** A larger number under a name that says nothing could be a phone number. */
const MAX_UNNAMED_NUMBER = 1e8;

export interface FieldRule {
  /** Numbers up to this size pass. Flags always do. */
  maxNumber: number;
  /** The text as it may be shown, if it may. `people` gives the names of those whom its row names. */
  text(value: string, people: () => string[]): string | undefined;
  /** The fields of an object under this name are judged in turn. Otherwise it is left out whole. */
  opens: boolean;
}

function isLabel(value: string): boolean {
  return value.length <= MAX_LABEL && !/[\n@＠]/.test(value) && maskContacts(value) === value;
}

function isCode(value: string): boolean {
  return value.length <= MAX_LABEL && CODE.test(value);
}

/** Whether text that needs no masking may pass under `name`. */
function textShapes(name: string, isContact: boolean): (value: string) => boolean {
  if (CATEGORY.test(name)) return isLabel;
  if (!isContact && RECORD_ID.test(name)) return isCode;
  if (!isContact && REFERENCE.test(name)) return (value) => isCode(value) && isLabel(value);
  return (value) => ISO_TIME.test(value) || OPAQUE_ID.test(value);
}

/** Rows repeat their statuses and names, so each is judged once. */
function remembering(judge: (value: string) => string | undefined): FieldRule["text"] {
  const known = new Map<string, string | undefined>();
  return (value) => {
    if (!known.has(value)) known.set(value, judge(value));
    return known.get(value);
  };
}

/** A field's path in lower-case words, such as "project id title". */
export function wordsOf(path: string): string {
  return path.replace(/([a-z\d])([A-Z])|([A-Z])([A-Z][a-z]{2})/g, "$1$3 $2$4").replace(/[ ._-]+/g, " ").trim()
    .toLowerCase();
}

export function holdsIdentifier(name: string): boolean {
  return RECORD_ID.test(name) || REFERENCE.test(name) || THING_NAME.test(name) && !FIGURE.test(name);
}

export function holdsPersonsName(name: string): boolean {
  return PERSONS_NAME.test(name) && (PERSON.test(name) || !THING_NAME.test(name) && !CATEGORY.test(name));
}

export function ruleFor(name: string, keepsDescriptions: boolean): FieldRule {
  if (PERSON.test(name) || PRIVATE.test(name)) {
    const isId = name.endsWith(" id") && !PRIVATE.test(name);
    const text = (value: string): string | undefined => isId && OPAQUE_ID.test(value) ? value : undefined;
    return { maxNumber: COUNT.test(name) ? Infinity : -1, text, opens: false };
  }
  const isContact = CONTACT.test(name) || PARTY.test(name);
  const isNamed = isContact
    ? COUNT.test(name)
    : [FIGURE, MOMENT, RECORD_ID].some((names) => names.test(name));
  const maxNumber = isNamed ? Infinity : isContact ? -1 : MAX_UNNAMED_NUMBER;
  const rule = { maxNumber, opens: true };
  if (!isContact && THING_NAME.test(name)) {
    const isName = (value: string): boolean => value.length <= MAX_TEXT && !/:\/\/|^data:|^\//.test(value);
    return { ...rule, text: remembering((value) => isName(value) ? maskEmails(value) : undefined) };
  }
  if (!isContact && keepsDescriptions && DESCRIPTION.test(name)) {
    return {
      ...rule,
      text: (value, people) =>
        value.length <= MAX_TEXT ? maskNames(maskContacts(value), people()) : undefined,
    };
  }
  const fits = textShapes(name, isContact);
  const text = (value: string): string | undefined =>
    fits(value) || DECIMAL.test(value) && Math.abs(Number(value)) <= maxNumber ? value : undefined;
  return { ...rule, text: CATEGORY.test(name) ? remembering(text) : text };
}
