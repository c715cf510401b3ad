// The methods of Java's collections, which definitions written for Conductor call on their input.
// Each function is compiled alone, when it is first asked for. It sees the section "java" as java, and
// java.as(section, object) gives an object that section's methods.

// section java
function has(map, key) { return Object.hasOwn(map, key) }
function get(map, key) { return Object.hasOwn(map, key) ? map[key] : null }
function put(map, key, value) {
  const old = java.get(map, key)
  Object.defineProperty(map, key, {value, writable: true, enumerable: true, configurable: true})
  return old
}
function putOrRemove(map, key, value) {
  if (value == null) delete map[key]
  else java.put(map, key, value)
  return value ?? null
}
function equal(a, b) {
  if (a === b) return true
  if (typeof a !== 'object' || typeof b !== 'object' || !a || !b || a instanceof Number) return false
  const keys = Object.keys(a)
  return Array.isArray(a) === Array.isArray(b) && keys.length === Object.keys(b).length &&
    keys.every(key => Object.hasOwn(b, key) && java.equal(a[key], b[key]))
}
function indexOf(list, item) {
  return typeof item === 'object' && item ? list.findIndex(other => java.equal(item, other)) : list.indexOf(item)
}
function text(value) { return typeof value === 'number' || value instanceof Number ? value.toString() : String(value) }
function natural(a, b) { return a < b ? -1 : a > b ? 1 : 0 }
function checked(list, index, size = list.length) {
  if (index >= 0 && index < size) return index
  throw new RangeError('index ' + index + ' is outside a list of ' + list.length)
}
// A view is a list whose changes also go to where its items came from.
function view(section, items, edit) { return Object.defineProperty(java.as(section, items), Symbol.for('edit'), {value: edit}) }
function edit(list, at, count, items = []) {
  list[Symbol.for('edit')]?.(at, count, items)
  return list.splice(at, count, ...items)
}
function viewOfMap(map, itemOf) {
  const keys = Object.keys(map)
  return java.view('members', keys.map(itemOf), (at, count, items) => {
    if (items.length) throw new TypeError('nothing can be added to the keys, values or entries of a map')
    for (const key of keys.splice(at, count)) delete map[key]
  })
}
function entry(map, key) { return Object.defineProperty(java.as('entry', [key, map[key]]), Symbol.for('map'), {value: map}) }
function removeItem(list, item) {
  const at = java.indexOf(list, item)
  return at >= 0 && java.edit(list, at, 1).length > 0
}
function removeIf(list, test) {
  const doomed = list.map(item => test(item)), size = list.length
  if (list[Symbol.for('edit')]) {
    for (let at = size - 1; at >= 0; at--) if (doomed[at]) java.edit(list, at, 1)
  } else {
    java.edit(list, 0, size, list.filter((_, at) => !doomed[at]))
  }
  return list.length < size
}
function stream(items) { return java.as('stream', {items: [...items]}) }
function optional(value) { return java.as('optional', {value: value ?? null}) }
function pairs() { return Object.entries(this).values() }

// section map
function get(key) { return Object.hasOwn(this, key) ? this[key] : null }
function getOrDefault(key, fallback) { return Object.hasOwn(this, key) ? this[key] : fallback }
function containsKey(key) { return Object.hasOwn(this, key) }
function containsValue(value) { return java.indexOf(Object.values(this), value) >= 0 }
function size() { return Object.keys(this).length }
function isEmpty() { return Object.keys(this).length === 0 }
function keySet() { return java.viewOfMap(this, key => key) }
function values() { return java.viewOfMap(this, key => this[key]) }
function entrySet() { return java.viewOfMap(this, key => java.entry(this, key)) }
function firstEntry() { return Object.keys(this).slice(0, 1).map(key => java.entry(this, key))[0] ?? null }
function lastEntry() { return Object.keys(this).slice(-1).map(key => java.entry(this, key))[0] ?? null }
function forEach(visit) { for (const [key, value] of Object.entries(this)) visit(key, value) }
function put(key, value) { return java.put(this, key, value) }
function putAll(other) { for (const [key, value] of other instanceof Map ? other : Object.entries(other)) java.put(this, key, value) }
function putIfAbsent(key, value) { return java.get(this, key) ?? java.put(this, key, value) }
function remove(key, expected) {
  const old = java.get(this, key)
  if (arguments.length > 1) return java.has(this, key) && java.equal(old, expected) && delete this[key]
  delete this[key]
  return old
}
function replace(key, first, value) {
  if (arguments.length < 3) return java.has(this, key) ? java.put(this, key, first) : null
  const matches = java.has(this, key) && java.equal(this[key], first)
  if (matches) java.put(this, key, value)
  return matches
}
function replaceAll(change) { for (const [key, value] of Object.entries(this)) java.put(this, key, change(key, value)) }
function compute(key, make) { return java.putOrRemove(this, key, make(key, java.get(this, key))) }
function computeIfAbsent(key, make) { return java.get(this, key) ?? java.putOrRemove(this, key, make(key)) }
function computeIfPresent(key, make) { return java.get(this, key) == null ? null : java.putOrRemove(this, key, make(key, this[key])) }
function merge(key, value, combine) { return java.putOrRemove(this, key, java.get(this, key) == null ? value : combine(this[key], value)) }
function clear() { for (const key of Object.keys(this)) delete this[key] }
function clone() { return Object.setPrototypeOf({...this}, Object.getPrototypeOf(this)) }
function equals(other) { return java.equal(this, other) }
function toString() { return '{' + Object.entries(this).map(([key, value]) => key + '=' + java.text(value)).join(', ') + '}' }

// section entry
function getKey() { return this[0] }
function getValue() { return this[1] }
function setValue(value) { return java.put(this[Symbol.for('map')], this[0], this[1] = value) }
function toString() { return this[0] + '=' + java.text(this[1]) }

// section list
function get(index) { return this[java.checked(this, index)] }
function getFirst() { return this[java.checked(this, 0)] }
function getLast() { return this[java.checked(this, this.length - 1)] }
function size() { return this.length }
function isEmpty() { return this.length === 0 }
function contains(item) { return java.indexOf(this, item) >= 0 }
function containsAll(items) { return [...items].every(item => java.indexOf(this, item) >= 0) }
function set(index, item) { return java.edit(this, java.checked(this, index), 1, [item])[0] }
function add(first, item) {
  if (arguments.length > 1) java.edit(this, java.checked(this, first, this.length + 1), 0, [item])
  else java.edit(this, this.length, 0, [first])
  return true
}
function addAll(first, others) {
  const items = [...(others ?? first)]
  java.edit(this, others ? java.checked(this, first, this.length + 1) : this.length, 0, items)
  return items.length > 0
}
function addFirst(item) { java.edit(this, 0, 0, [item]) }
function addLast(item) { java.edit(this, this.length, 0, [item]) }
function remove(which) { return Number.isInteger(which) ? java.edit(this, java.checked(this, which), 1)[0] : java.removeItem(this, which) }
function removeFirst() { return java.edit(this, java.checked(this, 0), 1)[0] }
function removeLast() { return java.edit(this, java.checked(this, this.length - 1), 1)[0] }
function removeIf(test) { return java.removeIf(this, test) }
function removeAll([...items]) { return java.removeIf(this, item => java.indexOf(items, item) >= 0) }
function retainAll([...items]) { return java.removeIf(this, item => java.indexOf(items, item) < 0) }
function replaceAll(change) { java.edit(this, 0, this.length, this.map(item => change(item))) }
function clear() { java.edit(this, 0, this.length) }
function subList(from, to) {
  java.checked(this, from, java.checked(this, to, this.length + 1) + 1)
  return java.view('list', this.slice(from, to), (at, count, items) => java.edit(this, from + at, count, items))
}
function sort(compare) { return Array.prototype.sort.call(this, compare === null ? java.natural : compare) }
function reversed() { return java.as('list', [...this].reverse()) }
function clone() { return java.as('list', [...this]) }
function toArray() { return [...this] }
function iterator() { return java.as('iterator', {list: this, at: 0, last: -1}) }
function listIterator(at = 0) { return java.as('iterator', {list: this, at, last: -1}) }
function stream() { return java.stream(this) }
function parallelStream() { return java.stream(this) }
function equals(other) { return java.equal(this, other) }
function toString() { return '[' + this.map(java.text).join(', ') + ']' }

// section members
function remove(item) { return java.removeItem(this, item) }
function equals([...items]) { return items.length === this.length && items.every(item => java.indexOf(this, item) >= 0) }

// section iterator
function hasNext() { return this.at < this.list.length }
function hasPrevious() { return this.at > 0 }
function next() { return this.list[this.last = java.checked(this.list, this.at++)] }
function previous() { return this.list[this.last = java.checked(this.list, --this.at)] }
function nextIndex() { return this.at }
function previousIndex() { return this.at - 1 }
function set(item) { java.edit(this.list, java.checked(this.list, this.last), 1, [item]) }
function add(item) { java.edit(this.list, this.at++, 0, [item]) }
function remove() {
  java.edit(this.list, this.at = java.checked(this.list, this.last), 1)
  this.last = -1
}
function forEachRemaining(visit) { while (this.hasNext()) visit(this.next()) }

// section stream
function filter(test) { return java.stream(this.items.filter(item => test(item))) }
function map(change) { return java.stream(this.items.map(item => change(item))) }
function mapToInt(change) { return this.map(change) }
function mapToLong(change) { return this.map(change) }
function mapToDouble(change) { return this.map(change) }
function mapToObj(change) { return this.map(change) }
function flatMap(expand) { return java.stream(this.items.flatMap(item => expand(item).items)) }
function boxed() { return this }
function distinct() {
  const seen = new Set()
  return this.filter(item => seen.size < seen.add(JSON.stringify(item)).size)
}
function sorted(compare = java.natural) { return java.stream(this.items.sort(compare)) }
function limit(count) { return java.stream(this.items.slice(0, count)) }
function skip(count) { return java.stream(this.items.slice(count)) }
function forEach(visit) { for (const item of this.items) visit(item) }
function anyMatch(test) { return this.items.some(item => test(item)) }
function allMatch(test) { return this.items.every(item => test(item)) }
function noneMatch(test) { return !this.anyMatch(test) }
function findFirst() { return java.optional(this.items[0]) }
function findAny() { return this.findFirst() }
function count() { return this.items.length }
function sum() { return this.reduce(0, (a, b) => a + b) }
function average() { return java.optional(this.items.length ? this.sum() / this.items.length : null) }
function min(compare = java.natural) { return this.reduce((a, b) => compare(a, b) <= 0 ? a : b) }
function max(compare = java.natural) { return this.reduce((a, b) => compare(a, b) >= 0 ? a : b) }
function reduce(first, combine) {
  if (combine) return this.items.reduce((a, b) => combine(a, b), first)
  return java.optional(this.items.length ? this.items.reduce((a, b) => first(a, b)) : null)
}
function toList() { return java.as('list', this.items) }
function toArray() { return this.items }
function iterator() { return this.toList().iterator() }

// section optional
function isPresent() { return this.value !== null }
function isEmpty() { return this.value === null }
function get() {
  if (this.value === null) throw new TypeError('no value is present')
  return this.value
}
function getAsInt() { return this.get() }
function getAsLong() { return this.get() }
function getAsDouble() { return this.get() }
function orElseThrow() { return this.get() }
function orElse(fallback) { return this.value ?? fallback }
function orElseGet(make) { return this.value ?? make() }
function map(change) { return java.optional(this.value === null ? null : change(this.value)) }
function filter(test) { return this.map(value => test(value) ? value : null) }
function ifPresent(visit) { this.map(visit) }
