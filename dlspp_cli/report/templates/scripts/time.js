// The plant's time, on an axis and in words.

function stamp(seconds) {
  return new Date(Math.round(1000 * seconds)).toISOString().slice(0, -1).replace("T", " ");
}

// plotly would read a number on a date axis in the reader's time zone.
function onAxis(time) {
  return page.axis.dated ? stamp(time) : time;
}

function timeText(time) {
  const { dated, tick, wording } = page.axis;
  return dated ? stamp(time).slice(0, tick < 1 ? 23 : 19) : wording.join(numberText(time, tick));
}

// What the batch's own clock read at a point, if that is not the time on the axis.
function clockText(course, point) {
  const { clock, tick, size } = page.axis;
  const reading = course.start + course.elapsed[point];
  if (clock === "stamp" || clock === "day") {
    const byMinute = tick * size >= 60;
    const text = stamp(byMinute ? 60 * Math.round(reading / 60) : Math.round(reading));
    return `${text.slice(clock === "day" ? 11 : 0, byMinute ? 16 : 19)} ${course.zone}`.trim();
  }
  const own = clock && timeText(reading);
  return own && own !== timeText(course.x[point]) ? `on its own clock: ${own}` : "";
}

// "43 h, phase 3, step feeding".
function whenText(time, marks) {
  const during = (word, stretches) => {
    const found = stretches.findLast((stretch) => stretch.from <= time && stretch.to > stretch.from);
    return found ? [`${word} ${found.name}`] : [];
  };
  return [timeText(time), ...(marks ? [...during(marks.word, marks.phases), ...during("step", marks.steps)] : [])].join(
    ", ",
  );
}
