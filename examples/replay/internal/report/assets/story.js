// The dialog with one job's story, under each configuration.

// drawStrip shows a job's life from its submission: waits, and the evictions and failures between them.
function drawStrip(entries, length) {
  const known = entries.find((entry) => entry.kind === "gap")?.after ?? entries.at(-1).after;
  const block = (kind, from, lasted = 0) => html("i", { class: kind, style: `left: ${percent(from, length)}; width: ${percent(lasted, length)}` });
  const marks = entries.filter((entry) => ["waited", "evicted", "failure"].includes(entry.kind));
  return html("div", { class: "strip", "aria-hidden": "true" }, block("started", 0, known), marks.map((entry) => block(entry.kind, entry.after, entry.lasted)));
}

function drawEntry(entry, submit, jobs) {
  const at = submit + entry.after;
  const sentences = jobs.whys[entry.why ?? 0].map((place) => html("small", {}, `${jobs.texts[place]} `));
  const link = entry.other && jobs.name.includes(entry.other) && jobButton(entry.other, `Open ${entry.other}`);
  return html("li", { class: entry.kind },
    html("time", { title: `${number(at)} seconds into the run` }, moment(at)), html("div", {}, `${entry.text}. `, link, sentences));
}

function drawRun(data, row, run, length) {
  const { jobs } = data;
  const { state, wait, story } = jobs.runs[run];
  const heading = data.runs.length > 1 && html("h3", { class: `key run${run}` }, data.runs[run]);
  const standing = html("p", {}, html("b", {}, capital(jobs.texts[state[row]])), wait[row] > 0 && ` · waited ${span(wait[row])} in all`);
  if (!story[row]) {
    return html("div", {}, heading, standing, html("p", { class: "aside" }, `The page has no room for this story. Run the replay with -explain ${jobs.name[row]}.`));
  }
  const entries = story[row].map((entry) => ({ after: 0, ...entry }));
  const submission = wait[row] === null ? [] : [{ kind: "note", after: 0, text: "Submitted" }];
  return html("div", {}, heading, standing, length > 0 && drawStrip(entries, length),
    html("ol", { class: "entries" }, [...submission, ...entries].map((entry) => drawEntry(entry, jobs.submit[row], jobs))));
}

function drawStory(data, row) {
  const { jobs } = data;
  const quota = jobs.texts[jobs.quota[row]];
  const facts = [
    jobs.texts[jobs.request[row]],
    jobs.minimum[row] < jobs.tasks[row] && `starts with at least ${counted(jobs.minimum[row], "task")}`,
    quota && `quota ${quota}`,
    `priority ${jobs.priority[row]}`,
    jobs.actual && `waited ${span(jobs.actual[row])} at the site`,
  ];
  const length = Math.max(...jobs.runs.map((run) => run.story[row]?.at(-1).after ?? 0));
  const kinds = { started: "Running", waited: "Waiting", evicted: "Evicted or failed" };
  return [
    html("p", { class: "aside" }, facts.filter(Boolean).join(" · ")),
    html("div", { class: "stories" }, data.runs.map((_, run) => drawRun(data, row, run, length))),
    html("p", { class: "legend" }, length > 0 && Object.entries(kinds).map(([kind, name]) => html("span", { class: `key ${kind}` }, name))),
  ];
}

// showStory opens the dialog on the named job, or closes it if the name is empty.
function showStory(data, name) {
  const dialog = find("#story");
  if (name === "") return dialog.close();
  const row = data.jobs.name.indexOf(name);
  find("#story-title").textContent = name;
  find("#story-body").replaceChildren(...(row < 0 ? ["The page does not have this job."] : drawStory(data, row)));
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
  find("#close").focus();
}

