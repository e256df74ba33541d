// The shapes of what the server sends.

/**
 * A number that a double may not hold exactly is kept as its digits, in `rawJSON`.
 * @typedef {null | boolean | number | string | { rawJSON: string } | { formula: string } | ValueList} Value
 * @typedef {Array<Value>} ValueList
 * @typedef {Value[]} Row
 */

/**
 * @typedef {object} Problem
 * @property {string} [code]
 * @property {string} message
 * @property {string} [help]
 * @property {Span} [span]
 * @property {Problem[]} [related]
 *
 * @typedef {{ source: string, start: number, end: number, line: number, excerpt: string }} Span
 *   `start` and `end` count UTF-8 bytes. The excerpt is the line.
 */

/**
 * @typedef {object} Script
 * @property {string} source
 * @property {Record<string, Value>} [params]
 * @property {string} [name]
 * @property {Record<string, { base64: string }>} [files]
 * @property {number} [max_rows]
 */

/**
 * @typedef {{ core: Value[], boundary: Value[], outside: Value[], objects: number[][] }} Cells
 *   `objects` has the size of each cell, in the same three groups.
 * @typedef {{ kind: "answers", columns: string[], rows: Row[], total?: number, cells?: Cells }} Answers
 *
 * @typedef {{ kind: string, text: string, details?: string[], more?: number }} Condition
 * @typedef {{ fact: string, by: string, rule?: string, from: number[], given?: Condition[] }} Step
 * @typedef {{ kind: "proof", steps: Step[], text: string }} Proof
 *
 * @typedef {{ part: string, verdict: "holds" | "fails" | "untried", because?: string, see?: number }} Check
 * @typedef {{ fact: string, nearest?: string, rules: { rule: string, parts: Check[] }[], more: number }} Gap
 * @typedef {{ kind: "report", text: string, missing: Gap[] }} WhyNot
 *
 * @typedef {{ name: string, arity: number, columns: string[], facts: number, rules: number }} Relation
 * @typedef {{ kind: "report", relations: Relation[] }} Relations
 * @typedef {{ kind: "report", watch: number }} Watched
 */

/**
 * @typedef {object} Model
 * @property {"report"} kind
 * @property {string} text
 * @property {string} model
 * @property {string} summary
 * @property {string[]} [notes]
 * @property {number} rows
 * @property {number} right
 * @property {number} accuracy
 * @property {number} balanced_accuracy
 * @property {{ model: string, share: number }} [fidelity]
 * @property {ClassScore[]} classes
 * @property {number[][]} confusion
 * @property {RuleScore[]} rules
 *
 * @typedef {{ class: Value, rows: number, undecided: number, precision: Share, recall: Share }} ClassScore
 * @typedef {{ rule: string, coverage: number, right: number, precision: Share }} RuleScore
 * @typedef {number | null} Share
 */

/**
 * @typedef {Answers | Proof | WhyNot | Relations | Model | { kind: "source", text: string }} Result
 * @typedef {{ kind: "change", text: string } | { kind: "notice", text: string }} Remark
 * @typedef {Result | Watched | Remark | ({ kind: "warning" } & Problem)} Outcome
 * @typedef {{ columns: string[], rows: Row[] } | { added: Row[], removed: Row[] }} Update
 */

export {};
