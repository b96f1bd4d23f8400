// Sorts a table by the column whose head is chosen, and shows the rates of one kind at a time.

const collator = new Intl.Collator(undefined, { numeric: true });

function sortKey(row, column) {
  const cell = row.cells[column];
  return cell ? cell.dataset.sort ?? cell.textContent.trim() : '';
}

function compareKeys(a, b) {
  return isNaN(a - b) ? collator.compare(a, b) : a - b;
}

function sortBy(head) {
  const table = head.closest('table');
  const first = head.classList.contains('number') ? 'descending' : 'ascending';
  const other = first === 'ascending' ? 'descending' : 'ascending';
  const order = head.ariaSort === first ? other : first;
  for (const cell of head.parentNode.cells) cell.ariaSort = cell === head ? order : null;
  for (const body of table.tBodies) {
    const rows = [...body.rows].filter((row) => !row.classList.contains('print'));
    const keyed = rows.map((row) => [sortKey(row, head.cellIndex), row]);
    keyed.sort(([a], [b]) => compareKeys(a, b) * (order === 'ascending' ? 1 : -1));
    body.append(...keyed.map(([, row]) => row));
  }
}

function onChoice(element, act) {
  element.tabIndex = 0;
  element.addEventListener('click', act);
  element.addEventListener('keydown', (event) => event.key === 'Enter' && act());
}

for (const head of document.querySelectorAll('.sortable thead th')) onChoice(head, () => sortBy(head));

const rated = document.getElementById('rated');

function showRates() {
  for (const body of document.querySelectorAll('[data-rated]')) {
    body.classList.toggle('other', body.dataset.rated !== rated.value);
  }
}

if (rated) {
  rated.addEventListener('change', showRates);
  showRates();
}
