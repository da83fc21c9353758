// These write numbers and times as package words does.

const MINUTE = 60;
const HOUR = 3600;
const DAY = 86400;

const number = (n) => n.toLocaleString("en-US", { maximumFractionDigits: 3 });
const counted = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

// span writes a length of time in its two largest units.
function span(seconds) {
  if (seconds > 0 && seconds < 0.01) return "<0.01s";
  if (seconds < 1) return `${Number(seconds.toFixed(2))}s`;
  if (seconds < 59.95) return `${Number(seconds.toPrecision(3))}s`;
  const pair = (small, perLarge, largeUnit, smallUnit) => {
    const n = Math.round(seconds / small);
    const large = number(Math.floor(n / perLarge)) + largeUnit;
    return n % perLarge === 0 ? large : `${large} ${n % perLarge}${smallUnit}`;
  };
  if (seconds < HOUR) return pair(1, 60, "m", "s");
  if (seconds < 2 * DAY) return pair(MINUTE, 60, "h", "m");
  return pair(HOUR, 24, "d", "h");
}

// moment writes a time of the run as a clock would show it.
function moment(seconds) {
  if (seconds < MINUTE) return span(seconds);
  if (seconds < HOUR) return span(Math.floor(seconds));
  if (seconds < 2 * DAY) return span(seconds - (seconds % MINUTE));
  return `${number(Math.floor(seconds / DAY))}d ${Math.floor((seconds % DAY) / HOUR)}h ${Math.floor((seconds % HOUR) / MINUTE)}m`;
}

