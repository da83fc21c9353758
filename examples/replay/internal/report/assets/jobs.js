// The table of jobs, under one configuration at a time. A job is known by its row in the data.

const PAGE_SIZE = 25;

const naturalOrder = new Intl.Collator("en", { numeric: true }).compare;

// jobColumns returns the columns. One sorts by its value, which is null where there is none,
// and shows that unless it has a show of its own.
function jobColumns({ jobs, runs }, run) {
  const text = (places) => (row) => jobs.texts[places[row]] || null;
  const { state, wait, evictions, cause } = jobs.runs[run];
  const firstWait = jobs.runs[0].wait;
  const change = (row) => (wait[row] === null || firstWait[row] === null ? null : wait[row] - firstWait[row]);
  const showChange = (seconds) =>
    seconds === 0 ? "same" : html("span", { class: `change ${seconds < 0 ? "better" : "worse"}` }, `${seconds < 0 ? "−" : "+"}${span(Math.abs(seconds))}`);
  const varies = (values) => values?.some((value) => value !== values[0]);
  return [
    { id: "job", label: "Job", value: (row) => jobs.name[row], show: (name) => jobButton(name) },
    { id: "state", label: "State", value: text(state), searched: true, show: (name) => html("span", { class: "state", "data-is": name }, name) },
    wait?.some(Boolean) && { id: "wait", label: "Wait", numeric: true, value: (row) => wait[row], show: span },
    run > 0 && firstWait?.concat(wait).some(Boolean) && { id: "change", label: `Against ${runs[0]}`, numeric: true, value: change, show: showChange },
    jobs.actual && { id: "actual", label: "Wait at the site", numeric: true, value: (row) => jobs.actual[row], show: span },
    evictions?.some(Boolean) && { id: "evictions", label: "Evictions", numeric: true, value: (row) => evictions[row], show: number },
    jobs.submit?.some(Boolean) && { id: "submitted", label: "Submitted", numeric: true, ascends: true, value: (row) => jobs.submit[row], show: moment },
    varies(jobs.priority) && { id: "priority", label: "Priority", numeric: true, value: (row) => jobs.priority[row], show: String },
    varies(jobs.quota) && { id: "quota", label: "Quota", value: text(jobs.quota), searched: true },
    { id: "request", label: "Request", value: text(jobs.request) },
    { id: "reason", label: "Main reason for waiting", value: text(cause), searched: true },
  ].filter(Boolean);
}

// searchRows returns the rows that have every word, and the row of the job that has exactly that name.
function searchRows(jobs, columns, search) {
  const wanted = search.trim().toLowerCase();
  const terms = wanted.split(/\s+/);
  const searched = columns.filter((column) => column.searched);
  const haystack = (row) => [jobs.name[row], ...searched.map((column) => column.value(row))].join(" ").toLowerCase();
  const rows = [...jobs.name.keys()];
  if (wanted === "") return { matches: rows, exact: [] };
  const matches = rows.filter((row) => terms.every((term) => haystack(row).includes(term)));
  return { matches, exact: matches.filter((row) => jobs.name[row].toLowerCase() === wanted) };
}

// sortRows puts the rows without a value last, whichever way it sorts.
function sortRows(rows, column, descending) {
  const compare = column.numeric ? (a, b) => a - b : naturalOrder;
  const keyed = rows.map((row) => ({ row, value: column.value(row) }));
  const known = keyed.filter(({ value }) => value !== null).sort((a, b) => compare(a.value, b.value) * (descending ? -1 : 1));
  return [...known, ...keyed.filter(({ value }) => value === null)].map(({ row }) => row);
}

class JobTable {
  #data;
  #columns;
  #rows;
  #others;

  constructor(data) {
    this.#data = data;
  }

  showColumns(run) {
    this.#columns = jobColumns(this.#data, run);
    const header = (column) =>
      html("th", { scope: "col", class: column.numeric ? "numeric" : "" }, html("button", { type: "button", "data-sort": column.id }, column.label));
    find(".jobs thead tr").replaceChildren(...this.#columns.map(header));
  }

  // sortAfterClick returns the order that a click on a column asks for. A "-" makes one descend.
  sortAfterClick(sort, id) {
    const column = this.#columns.find((each) => each.id === id);
    const first = column.numeric && !column.ascends ? `-${id}` : id;
    const second = first === id ? `-${id}` : id;
    return sort === first ? second : first;
  }

  select({ search, similar, sort }) {
    const { matches, exact } = searchRows(this.#data.jobs, this.#columns, search);
    const rows = exact.length > 0 && !similar ? exact : matches;
    const descending = sort.startsWith("-");
    const column = this.#columns.find(({ id }) => id === sort.replace("-", "")) ?? this.#columns[0];
    this.#rows = sortRows(rows, column, descending);
    this.#others = matches.length - rows.length;
    for (const button of findAll("[data-sort]")) {
      const order = descending ? "descending" : "ascending";
      button.parentElement.setAttribute("aria-sort", button.dataset.sort === column.id ? order : "none");
    }
  }

  // clamp returns the nearest page that there is.
  clamp(page) {
    return Math.max(Math.min(page, Math.ceil(this.#rows.length / PAGE_SIZE) - 1), 0);
  }

  showPage(wanted) {
    const page = this.clamp(wanted);
    const first = page * PAGE_SIZE;
    const rows = this.#rows.slice(first, first + PAGE_SIZE);
    find(".jobs tbody").replaceChildren(...rows.map((row) => this.#drawRow(row)));
    find("#count").textContent = rows.length === 0 ? "No job matches" : `${number(first + 1)} to ${number(first + rows.length)} of ${number(this.#rows.length)}`;
    find("#similar").hidden = this.#others === 0;
    find("#similar").textContent = `Show ${number(this.#others)} more like it`;
    // A button that is really disabled would lose the focus.
    find("#previous").setAttribute("aria-disabled", page === 0);
    find("#next").setAttribute("aria-disabled", this.clamp(page + 1) === page);
  }

  #drawRow(row) {
    const cell = ({ id, label, numeric, value, show = String }) =>
      html(id === "job" ? "th" : "td", { class: `is-${id}${numeric ? " numeric" : ""}`, "data-label": label }, value(row) !== null && show(value(row)));
    return html("tr", { "data-job": this.#data.jobs.name[row] }, this.#columns.map(cell));
  }
}

