// Turns numbers, times and names into short text.

const whole = new Intl.NumberFormat("en");
const short = new Intl.NumberFormat("en", { maximumSignificantDigits: 2 });
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
const calendar = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium", hourCycle: "h23" });

export const count = (number) => whole.format(number);
export const counted = (number, noun) => `${count(number)} ${noun}${Number(number) === 1 ? "" : "s"}`;
export const rounded = (number) => (number < 100 ? short.format(number) : count(Math.round(number)));

export const percent = (share) => `${Math.floor(100 * share)}%`;

export function duration(seconds) {
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 90) return `${rounded(seconds)} s`;
  if (seconds < 90 * 60) return `${rounded(seconds / 60)} min`;
  return `${rounded(seconds / 3600)} h`;
}

export const secondsBetween = (from, to) => Math.max(0, (new Date(to) - new Date(from)) / 1000);

export function bytes(size) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(size, 1)) / 10), units.length - 1);
  return `${rounded(size / 1024 ** power)} ${units[power]}`;
}

export const dateTime = (stamp) => calendar.format(new Date(stamp));

// Leaves out today's date.
export function moment(stamp) {
  const date = new Date(stamp);
  return (date.toDateString() === new Date().toDateString() ? clock : calendar).format(date);
}

// Shows control and direction characters, with which "exe.pdf" could pass for something else.
export const visible = (text) => text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, "\uFFFD");

export const nameOf = (task) => visible(task.fileName || task.storageKey || task.taskId);

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
