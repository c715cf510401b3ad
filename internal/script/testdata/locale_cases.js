// Prints seeded cases, each a script and Node.js's answer, with a tab between. See TestLocalesAgreeWithNode.
const [count, seed] = process.argv.slice(2).map(Number)
let state = seed
const random = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32
const pick = choices => typeof choices === 'string' ? pick(choices.split(' ')) : choices[Math.floor(random() * choices.length)]
const some = (chance, options) =>
  Object.fromEntries(Object.entries(options).filter(() => random() < chance).map(([name, values]) => [name, pick(values)]))
const json = JSON.stringify

const locales = 'en-US en-GB en-CA en-IN en-AU en-NZ en-IE en-SG de de-AT de-CH fr fr-CA es es-MX it pt-BR pt-PT nl pl sv-SE tr ru ja ko zh-CN'
const zones = 'UTC America/New_York America/Los_Angeles America/Phoenix America/Sao_Paulo America/St_Johns Europe/London Europe/Dublin ' +
  'Europe/Berlin Europe/Moscow Europe/Istanbul Asia/Kolkata asia/tokyo Asia/Shanghai Asia/Kathmandu Australia/Sydney Pacific/Auckland Africa/Cairo Etc/GMT+5'
const digits = 'numeric 2-digit', names = 'long short narrow'
const moment = () => Math.floor(pick([1.2e12, 1.7e12, 1.7e12]) + random() * 1e11)
const amount = () => pick([1, 1, 1, -1]) * pick([
  () => pick([0, 1, 2, 5, 21, 0.5, 1.5, 2.5, 1.005, 1000, 999.9995, 999999, 1e6, 2e9, 1e21]),
  () => Number((random() * 10 ** Math.floor(random() * 18 - 4)).toPrecision(1 + Math.floor(random() * 9))),
])()
const dateOptions = () => ({
  ...some(0.5, {timeZone: zones}),
  ...pick([() => ({}), () => ({}), () => ({hour12: pick([true, false])}), () => ({hourCycle: pick('h11 h12 h23 h24')})])(),
  ...pick([
    () => some(0.7, {dateStyle: 'full long medium short', timeStyle: 'full long medium short'}),
    () => some(0.7, {weekday: names, year: digits, month: digits + ' ' + names, day: digits}),
    () => ({hour: pick(digits), ...some(0.6, {minute: digits, second: digits, timeZoneName: 'short long shortOffset longOffset shortGeneric longGeneric'})}),
    () => some(0.8, {weekday: names, year: digits, month: digits + ' ' + names, day: digits, hour: digits, minute: digits, second: digits, timeZoneName: 'short long'}),
    () => some(0.25, {era: names, year: digits, month: names, day: digits, dayPeriod: names, hour: digits, minute: digits, second: digits, fractionalSecondDigits: [1, 2, 3]}),
  ])(),
})
const rangeOptions = () => pick([
  () => ({}),
  () => some(0.7, {dateStyle: 'full long medium short', timeStyle: 'long medium short short'}),
  () => ({month: pick('numeric 2-digit short long'), day: pick(digits), ...some(0.5, {year: 'numeric', weekday: 'short long'})}),
  () => ({year: 'numeric', ...some(0.7, {month: 'numeric short long'})}),
  () => ({hour: pick(digits), ...some(0.7, {minute: '2-digit'}), ...some(0.2, {month: 'short', timeZone: zones})}),
])()
const numberOptions = () => ({
  ...pick([
    () => ({}),
    () => ({style: 'percent'}),
    () => ({style: 'currency', currency: pick('USD EUR GBP JPY INR BRL CHF SEK CNY KRW RUB CAD KWD XYZ'), ...some(0.4, {currencyDisplay: 'symbol narrowSymbol code name', currencySign: 'accounting'})}),
    () => ({style: 'unit', unit: pick('kilometer kilogram megabyte hour day celsius liter percent mile-per-hour megabit-per-second gram-per-byte'), ...some(0.7, {unitDisplay: names})}),
  ])(),
  ...some(0.12, {
    notation: 'compact compact scientific engineering', compactDisplay: 'long', signDisplay: 'always exceptZero negative never', useGrouping: [true, false, 'min2'],
    minimumIntegerDigits: [2, 5], minimumFractionDigits: [0, 1, 2], maximumFractionDigits: [0, 2, 4], minimumSignificantDigits: [1, 3], maximumSignificantDigits: [2, 5],
    roundingMode: 'ceil floor expand trunc halfCeil halfFloor halfTrunc halfEven', roundingPriority: 'morePrecision lessPrecision', trailingZeroDisplay: 'stripIfInteger',
  }),
})
const words = 'a A á Ä ä b B z Z ö å v w ñ n o ß ss ç c ł ı I i é É e côte coté a-b ab a_b part2 part10 part02 0 00 10 9 x0y Яя ё ж е 中 文 安 あ ア か カード かあど コーヒー こい 가 각 나'
const formatter = (name, locale, options) => `new Intl.${name}(${json(locale)},${json(options)})`
const kinds = [
  locale => `new Date(${moment()}).${pick('toLocaleString toLocaleString toLocaleDateString toLocaleTimeString')}(${json(locale)},${json(dateOptions())})`,
  locale => `${formatter('DateTimeFormat', locale, dateOptions())}.format(${moment()})`,
  locale => `(${amount()}).toLocaleString(${json(locale)},${json(numberOptions())})`,
  locale => `${formatter('NumberFormat', locale, numberOptions())}.format(${amount()})`,
  locale => `${json(Array.from({length: 6}, () => pick(words)))}.sort(${formatter('Collator', locale,
    some(0.3, {numeric: [true], sensitivity: 'base accent case variant', caseFirst: 'upper lower', ignorePunctuation: [true]}))}.compare).join()`,
  (locale, start = moment()) => `${formatter('DateTimeFormat', locale, rangeOptions())}.formatRange(${start},${start + pick([0, 6e4, 72e5, 4e7, 2e8, 4e9, 4e10])})`,
  locale => pick([
    () => `${formatter('NumberFormat', locale, numberOptions())}.formatToParts(${amount()}).map(p=>p.type+p.value).join()`,
    () => `${formatter('DateTimeFormat', locale, dateOptions())}.formatToParts(${moment()}).map(p=>p.type+p.value).join()`,
    () => `${formatter('PluralRules', locale, some(0.5, {type: 'ordinal', minimumFractionDigits: [1]}))}.select(${pick([0, 1, 2, 3, 5, 11, 22, 101, 1.5, 1e6])})`,
    () => `${formatter('ListFormat', locale, some(0.6, {type: 'disjunction unit', style: names}))}.format(${json(Array.from({length: pick([1, 2, 3, 4])}, () => pick('Ana Iris Otto')))})`,
    () => `${formatter('RelativeTimeFormat', locale, some(0.6, {numeric: 'auto', style: names}))}.format(${pick([-2, -1, 0, 1, 2, 5, 1.5, 1200])},${json(pick('year month week days hour second'))})`,
  ])(),
]

for (let i = 0; i < count; i++) {
  const source = pick(kinds)(pick(locales))
  let answer
  try {
    // Node.js 20 shows midnight as 24 for hour12: false and noon as 0 for hour12: true, which ECMA-402 has since mended.
    answer = eval(source.replace('"hour12":false', '"hourCycle":"h23"').replace('"hour12":true', `"hourCycle":"${source.includes('"ja"') ? 'h11' : 'h12'}"`))
  } catch (error) {
    answer = error.name
  }
  // Node.js writes U+202F as a space in format, but not in formatToParts.
  if (source.includes('DateTimeFormat')) answer = answer.replaceAll('\u202f', ' ')
  // ICU has no pattern for some odd sets of fields, and shows that with these brackets.
  if (!answer.includes('├')) console.log(source + '\t' + answer)
}
