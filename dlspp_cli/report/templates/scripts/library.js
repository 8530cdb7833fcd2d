// The page's batches, the worst first, and the one that the reader has picked. Values are unpacked when first drawn.

const library = page.library ?? { batches: [], bands: [] };
library.batches.forEach((batch, place) => (batch.place = place));
const batchNamed = new Map(library.batches.map((batch) => [batch.name, batch]));
let picked = batchNamed.get(page.picked);

function pick(batch) {
  picked = batch;
  document.dispatchEvent(new Event("pick"));
}

const bands = library.bands.map(({ name, mean, edges, owners }) => ({
  name,
  mean: new Packed(mean),
  edges: edges.map((edge) => new Packed(edge)),
  owners: owners?.map((places) => fromBytes(places, Uint32Array)),
}));

// Nothing, where the page had no room for the batch's values.
function courseOf(batch) {
  const record = batch && page.courses[batch.place];
  if (!record) return undefined;
  return (batch.course ??= unpackedCourse(record));
}

function unpackedCourse(record) {
  const elapsed = fromBytes(record.elapsed, Float32Array);
  const places = Array.from(fromBytes(record.places, Uint16Array));
  const aligned = record.shift === null;
  const x = places.map((place, point) =>
    aligned ? library.times[place] : (record.shift + elapsed[point]) / page.axis.size,
  );
  const scores = record.scores && new Packed(record.scores);
  return { ...record, aligned, elapsed, places, x, scores, away: new Packed(record.away) };
}
