package script

// addLastMatch gives RegExp its properties $1 to $9, lastMatch and so on. Once exec is replaced, goja sends all matching through it.
var addLastMatch = compileOnce(`() => {
	let last = Object.assign([''], {input: '', index: 0})
	const exec = RegExp.prototype.exec
	RegExp.prototype.exec = function (text) {
		const match = exec.call(this, text)
		if (match) last = Object.assign([...match], {input: match.input, index: match.index})
		return match
	}
	RegExp.prototype.test = function (text) { return this.exec(text) !== null }
	const define = (names, get) => names.forEach(name => Object.defineProperty(RegExp, name, {get, configurable: true}))
	for (let group = 1; group <= 9; group++) define(['$' + group], () => last[group] ?? '')
	define(['input', '$_'], () => last.input)
	define(['lastMatch', '$&'], () => last[0])
	define(['lastParen', '$+'], () => last.length > 1 ? last.at(-1) ?? '' : '')
	define(['leftContext', '$\x60'], () => last.input.slice(0, last.index))
	define(['rightContext', "$'"], () => last.input.slice(last.index + last[0].length))
}`)
