// Links a bag's chart, its map and the scene to one moment. Users' text is only ever set as text.

const LEVELS = ['OK', 'WARN', 'ERROR', 'STALE'];
const NEAR_MISS = 0.1; // m
const SNAP = 12; // px within which a click on the chart or the map means a mark

const byId = (id) => document.getElementById(id);
const stored = (id) => JSON.parse(byId(id).textContent);
const fixed = (value, unit) => (value == null ? '-' : `${value.toFixed(2)} ${unit}`);
const nearest = (items, gap) => items.reduce((a, b) => (gap(b) < gap(a) ? b : a));

const rows = [...document.querySelectorAll('#entries tbody tr')];
const map = document.querySelector('#route .plot');
const shown = { bag: null, drawn: null, row: null, frames: [] };

function add(parent, tag, className, left, top, text = '') {
  const element = parent.appendChild(document.createElement(tag));
  element.className = `added ${className}`;
  element.textContent = text;
  element.style.left = `${left * 100}%`;
  if (top !== null) element.style.top = `${top * 100}%`;
  return element;
}

function clear(parent, selector = '.added') {
  parent.querySelectorAll(selector).forEach((element) => element.remove());
}

function draw(parent, name, data) {
  parent.querySelector(`path.${name}`).setAttribute('d', data ?? '');
}

function addTicks(parent, start, end, label) {
  const most = (end - start) / 3;
  const power = 10 ** Math.floor(Math.log10(most));
  const gap = [5, 2, 1].map((step) => step * power).find((step) => step <= most);
  clear(parent);
  for (let index = Math.ceil(start / gap); index * gap <= end - 0.04 * (end - start); index++) {
    add(parent, 'small', '', (index * gap - start) / (end - start), null, label(+(index * gap).toFixed(2)));
  }
}

function addMark(parent, row, left, top) {
  const mark = add(parent, 'i', `mark ${row.dataset.kind}`, left, top, row.dataset.mark);
  mark.title = row.dataset.title;
  mark.dataset.entry = row.dataset.entry;
}

function showBag(bag) {
  if (shown.bag === bag) return;
  const drawn = stored(`drawn${bag}`);
  const own = rows.filter((row) => row.dataset.bag === bag).reverse();
  Object.assign(shown, { bag, drawn });
  byId('viewer').hidden = false;
  byId('bag-name').textContent = document.querySelector(`#bags [data-bag="${bag}"]`).dataset.name;
  draw(byId('risk'), 'risk', drawn.chart.risk);
  for (const lane of document.querySelectorAll('[data-lane]')) {
    lane.querySelector('path').setAttribute('d', drawn.chart.lanes[lane.dataset.lane]);
  }
  addTicks(byId('chart-ticks'), 0, drawn.chart.seconds, (time) => `${time} s`);
  clear(byId('chart-marks'));
  own.forEach((row) => addMark(byId('chart-marks'), row, row.dataset.time / drawn.chart.seconds, 0.5));
  byId('route').hidden = !drawn.map;
  if (drawn.map) showMap(drawn.map, own);
}

function showMap({ size: [width, height], corner, scale, metres, walls, path }, own) {
  map.style.aspectRatio = `${width}/${height}`;
  map.firstElementChild.setAttribute('viewBox', `0 0 ${width} ${height}`);
  draw(map, 'walls', walls);
  draw(map, 'bar', `M30 ${height - 20}h${metres * scale}`);
  byId('map-bar').textContent = `The bar is ${metres} m.`;
  const data = LEVELS.map(() => '');
  path.forEach(([, x, y, level], index) => {
    const [, nextX, nextY] = path[index + 1] ?? path[index];
    data[level] += `${path[index - 1]?.[3] === level ? '' : `M${x} ${y}`}L${nextX} ${nextY}`;
  });
  LEVELS.forEach((name, level) => draw(map, name, data[level]));
  clear(map);
  for (const row of own) {
    const left = ((row.dataset.x - corner[0]) * scale) / width;
    const top = ((corner[1] - row.dataset.y) * scale) / height;
    if (left >= 0 && left <= 1 && top >= 0 && top <= 1) addMark(map, row, left, top);
  }
}

function showTime(time) {
  const { chart, map: drawn } = shown.drawn;
  clear(byId('chart'), '.cursor');
  clear(map, '.cursor');
  for (const plot of document.querySelectorAll('#risk, [data-lane]')) {
    add(plot, 'b', 'cursor line', time / chart.seconds, null);
  }
  if (drawn) {
    const [, x, y] = drawn.path.findLast(([then]) => then <= time + 0.05) ?? drawn.path[0];
    add(map, 'b', 'cursor ring', x / drawn.size[0], y / drawn.size[1]);
  }
}

function choose(row) {
  shown.row = row;
  rows.forEach((other) => other.classList.toggle('chosen', other === row));
  for (const mark of document.querySelectorAll('.mark')) {
    mark.classList.toggle('chosen', !!row && mark.dataset.entry === row.dataset.entry);
  }
}

function showMoment(bag, time) {
  showBag(bag);
  choose(null);
  byId('title').textContent = `At ${time.toFixed(1)} s`;
  byId('why').textContent = 'The ring on the map is where the robot then was.';
  byId('moment').hidden = byId('steps').hidden = true;
  showTime(time);
}

function showEntry(row) {
  const { frames, shown: opening } = stored(`clip${row.dataset.entry}`);
  let outline = '';
  for (const { drawn } of frames) if (drawn.points != null) drawn.robot = outline = drawn.robot ?? outline;
  showBag(row.dataset.bag);
  choose(row);
  shown.frames = frames;
  byId('title').textContent = row.dataset.title;
  byId('why').textContent = row.querySelector('.why').textContent;
  byId('moment').hidden = byId('steps').hidden = frames.length < 2;
  if (frames.length < 2) return showTime(+row.dataset.time);
  const highest = (names, least) => Math.max(least, ...frames.flatMap((x) => names.map((name) => x[name] ?? 0)));
  const slowest = Math.min(0, ...frames.flatMap((x) => [x.speed ?? 0, x.commanded ?? 0]));
  plotCloseUp('clearance-plot', { measured: 'clearance' }, 0, highest(['clearance'], 0.3), NEAR_MISS, 'm');
  plotCloseUp('speed-plot', { measured: 'speed', commanded: 'commanded' }, slowest, highest(['speed', 'commanded'], 0.1), 0, 'm/s');
  const [start, end] = [frames[0], frames.at(-1)].map((frame) => frame.time - row.dataset.time);
  addTicks(byId('close-up-ticks'), start, end, (time) => `${time > 0 ? '+' : ''}${time} s`);
  fitScene(outline, highest(['speed'], -slowest));
  byId('slider').max = frames.length - 1;
  showFrame(Math.max(frames.findLastIndex((frame) => frame.time <= opening + 0.01), 0));
}

function across(time) {
  const { frames } = shown;
  return (time - frames[0].time) / (frames.at(-1).time - frames[0].time);
}

function plotCloseUp(id, lines, low, high, limit, unit) {
  const y = (value) => 96 - (92 * (Math.max(value, low) - low)) / (high - low);
  for (const [line, name] of Object.entries(lines)) {
    const steps = shown.frames.map((frame, index) => {
      const joined = shown.frames[index - 1]?.[name] != null;
      return frame[name] == null ? '' : `${joined ? 'L' : 'M'}${across(frame.time) * 1000} ${y(frame[name])}`;
    });
    draw(byId(id), line, steps.join(''));
  }
  draw(byId(id), 'limit', `M0 ${y(limit)}H1000M${across(shown.row.dataset.time) * 1000} 0V100`);
  byId(id).querySelector('small').textContent = `${+low.toFixed(2)} to ${fixed(high, unit)}`;
}

function fitScene(outline, speed) {
  const scene = byId('scene');
  draw(scene, 'robot', outline);
  const { x, y, width, height } = scene.querySelector('.robot').getBBox();
  const reach = Math.max(-x, -y, x + width, y + height, 10) + Math.min(Math.max(200 * speed, 70), 220);
  const [metres] = [1, 0.5, 0.2].filter((length) => length * 130 < reach);
  scene.setAttribute('viewBox', `${-reach} ${-1.15 * reach} ${2 * reach} ${2 * reach}`);
  draw(scene, 'bar', `M${-0.92 * reach} ${0.78 * reach}h${100 * metres}`);
  byId('scene-bar').textContent = `The bar is ${metres} m.`;
}

function showFrame(index) {
  const frame = shown.frames[index];
  if (!frame) return;
  byId('slider').value = index;
  for (const name of ['plan', 'robot', 'measured', 'commanded', 'tracks', 'threat', 'points']) {
    draw(byId('scene'), name, frame.drawn[name]);
  }
  const gap = frame.time - shown.row.dataset.time;
  const level = Object.assign(document.createElement('b'), { className: `level ${frame.level}`, textContent: frame.level });
  const when = `${Math.abs(gap).toFixed(1)} s ${gap < -0.05 ? 'before' : 'after'}: `;
  const score = frame.score == null ? '' : ` The model's score is ${frame.score.toFixed(2)}.`;
  byId('verdict').replaceChildren(when, level, ` ${frame.says ?? 'No alarm.'}${score}`);
  byId('clearance').textContent = fixed(frame.clearance, 'm');
  byId('speed').textContent = fixed(frame.speed, 'm/s');
  byId('commanded').textContent = fixed(frame.commanded, 'm/s');
  for (const plot of document.querySelectorAll('.close-up')) {
    clear(plot);
    add(plot, 'b', 'cursor line', across(frame.time), null);
  }
  showTime(frame.time);
}

function shareOf(event, element) {
  const box = element.getBoundingClientRect();
  return [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height, box.width];
}

function showNearest(time, slack) {
  const own = rows.filter((row) => row.dataset.bag === shown.bag);
  const gap = (row) => Math.abs(row.dataset.time - time);
  const row = own.length && nearest(own, gap);
  if (row && gap(row) <= slack) showEntry(row);
  else showMoment(shown.bag, time);
}

function reveal() {
  byId('viewer').scrollIntoView({ block: 'nearest' });
}

rows.forEach((row) => onChoice(row, () => (showEntry(row), reveal())));
byId('slider')?.addEventListener('input', (event) => showFrame(+event.target.value));
byId('earlier')?.addEventListener('click', () => showFrame(byId('slider').valueAsNumber - 1));
byId('later')?.addEventListener('click', () => showFrame(byId('slider').valueAsNumber + 1));

document.addEventListener('click', (event) => {
  const { target } = event;
  const plot = target.closest('.plot');
  if (target.matches('.mark[data-entry]')) {
    showEntry(rows[target.dataset.entry]);
    if (plot.closest('#site')) reveal();
  } else if (target.matches('.show')) {
    showMoment(target.closest('tr').dataset.bag, 0);
    reveal();
  } else if (plot?.closest('#chart')) {
    const [left, , width] = shareOf(event, plot);
    const { seconds } = shown.drawn.chart;
    showNearest(left * seconds, (SNAP / width) * seconds);
  } else if (plot?.matches('.close-up')) {
    const [left] = shareOf(event, plot);
    showFrame(shown.frames.indexOf(nearest(shown.frames, (frame) => Math.abs(across(frame.time) - left))));
  } else if (plot && plot === map) {
    const { size, path } = shown.drawn.map;
    const [left, top] = shareOf(event, plot);
    showNearest(nearest(path, ([, x, y]) => Math.hypot(x - left * size[0], y - top * size[1]))[0], 0.5);
  }
});

const firstBag = document.querySelector('#bags [data-bag]');
if (rows.length) showEntry(rows[0]);
else if (firstBag) showMoment(firstBag.dataset.bag, 0);
