// Finding a batch: by its name, by a link, or as the next in order. Its card says what is known of it.

const finder = document.getElementById("finder");
const card = document.getElementById("batch");

function showCard() {
  if (!card) return;
  if (!picked) return card.replaceChildren();
  const verdict = element("span", { className: `verdict ${picked.abnormal ? "abnormal" : ""}` }, picked.verdict);
  const heading = element("h3", {}, picked.name, ...(picked.verdict ? [": ", verdict] : []));
  const said = document.getElementById(`card-${picked.place}`)?.content.cloneNode(true) ?? "";
  card.replaceChildren(heading, said, ...thinning(picked).map((text) => element("p", { className: "hint" }, text)));
  allowBreaks(card);
}

function thinning(batch) {
  const points = courseOf(batch)?.x.length;
  if (!points) return ["To stay small, this page does not have its values."];
  const [kept, all] = [points, batch.rows].map((count) => numberText(count, 1));
  return points < batch.rows
    ? [`Its lines have ${kept} points for ${all} samples, each the furthest from the mean in its stretch.`]
    : [];
}

function goToPicked() {
  hideTip();
  card?.scrollIntoView();
}

// The page stays where it is if the reader can see the batch there.
function reveal(batch) {
  pick(batch);
  if (![...charts].some((chart) => chart.followsPick && chart.element.clientWidth && chart.distance === 0))
    goToPicked();
}

function setUpFinder() {
  const [input, output, names] = ["input", "output", "datalist"].map((tag) => finder.querySelector(tag));
  names.append(...library.batches.map((batch) => new Option(batch.verdict, batch.name)));
  const showName = () => (input.value = picked?.name ?? "");
  showName();
  document.addEventListener("pick", showName);
  input.addEventListener("focus", () => input.select());

  input.addEventListener("input", (event) => {
    output.value = "";
    // A name that was chosen from the list is whole. One that is being typed may go on.
    const chosen = !event.inputType || event.inputType === "insertReplacementText";
    if (chosen && batchNamed.has(input.value)) reveal(batchNamed.get(input.value));
    else if (!input.value && !page.picked) pick(undefined);
  });
  finder.addEventListener("submit", (event) => {
    event.preventDefault();
    const found = batchNamed.has(input.value)
      ? [batchNamed.get(input.value)]
      : library.batches.filter((batch) => mentions(batch.name, input.value));
    output.value =
      found.length > 1
        ? `The worst of ${numberText(found.length, 1)} that match.`
        : found.length
          ? ""
          : "No batch has that in its name.";
    if (found.length) reveal(found[0]);
  });
  input.addEventListener("blur", () => (output.value = ""));

  for (const button of finder.querySelectorAll("[data-move]")) {
    const next = () => (picked ? picked.place + Number(button.dataset.move) : 0) % library.batches.length;
    button.addEventListener("click", () => reveal(library.batches.at(next())));
  }
  document.addEventListener("click", ({ target }) => {
    const batch = batchNamed.get(target.closest('a[href="#batch"]')?.textContent);
    if (batch) pick(batch);
  });
}
