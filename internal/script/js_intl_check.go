package script

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/dop251/goja/ast"

	"github.com/attacca-engine/attacca/internal/script/intl"
)

func mentionsLocales(source string) bool {
	return strings.Contains(source, "Intl") || strings.Contains(source, "toLocale") || strings.Contains(source, "localeCompare")
}

// flaws lists the locales and options that the source spells out and that would throw, and the unsupported parts of Intl that it calls.
func (j *javaScript) flaws() (problems []string) {
	if !mentionsLocales(j.source) {
		return nil
	}
	tree, _ := parseJavaScript(j.source) // it has been parsed before
	constants := findConstants(tree)
	eachNode(tree.Body, func(node any, _ reflect.Value) {
		var problem string
		switch n := node.(type) {
		case *ast.CallExpression:
			problem = constants.checkCall(n.Callee, n.ArgumentList)
		case *ast.NewExpression:
			problem = constants.checkCall(n.Callee, n.ArgumentList)
		}
		if problem != "" {
			problems = append(problems, problem)
		}
	})
	return problems
}

// constants holds the value of each variable that is given one only once, and whose members are never assigned.
type constants map[string]ast.Expression

func findConstants(tree *ast.Program) constants {
	found, writes := constants{}, map[string]int{}
	eachNode(tree.Body, func(node any, _ reflect.Value) {
		var target, value ast.Expression
		switch n := node.(type) {
		case *ast.Binding:
			target, value = n.Target, n.Initializer
		case *ast.AssignExpression:
			if target, _ = memberOf(n.Left); target == nil {
				target = n.Left
			}
		}
		if name, ok := target.(*ast.Identifier); ok {
			found[name.Name.String()] = value
			writes[name.Name.String()]++
		}
	})
	maps.DeleteFunc(found, func(name string, _ ast.Expression) bool { return writes[name] > 1 })
	return found
}

func (c constants) resolve(expression ast.Expression) ast.Expression {
	if name, ok := expression.(*ast.Identifier); ok {
		return c[name.Name.String()]
	}
	return expression
}

func (c constants) checkCall(callee ast.Expression, arguments []ast.Expression) (problem string) {
	object, name := memberOf(callee)
	var makers []makeFormatter
	switch {
	case isNamed(object, "Intl") && intlClasses[name] == nil:
		return "Intl." + name + " is not supported"
	case slices.Contains(unsupportedRanges, name) && name != "formatRange":
		return name + " is not supported"
	case isNamed(object, "Intl"):
		makers = []makeFormatter{intlClasses[name]}
	case name == "toLocaleString": // of a date or of a number
		makers = []makeFormatter{dateMethods[name], intlClasses["NumberFormat"]}
	case dateMethods[name] != nil:
		makers = []makeFormatter{dateMethods[name]}
	case name == "localeCompare" && len(arguments) > 0:
		makers, arguments = []makeFormatter{intlClasses["Collator"]}, arguments[1:]
	case name == "toLocaleUpperCase", name == "toLocaleLowerCase":
		makers = []makeFormatter{intlClasses["Collator"]}
	}
	arguments = append(slices.Clip(arguments), nil, nil)
	locales, options := c.locales(arguments[0]), c.options(arguments[1])
	mostUnknown := len(options) + 1
	for _, construct := range makers {
		_, err := construct(locales, options)
		failed, ok := errors.AsType[*intl.Error](err)
		if !ok {
			return ""
		}
		if failed.Unknown < mostUnknown { // the class that knows more of the options is the one that is meant
			problem, mostUnknown = failed.Error(), failed.Unknown
		}
	}
	return problem
}

// locales returns none if any is computed.
func (c constants) locales(expression ast.Expression) (locales []string) {
	items := []ast.Expression{expression}
	if list, ok := c.resolve(expression).(*ast.ArrayLiteral); ok {
		items = list.Value
	}
	for _, item := range items {
		text, ok := c.resolve(item).(*ast.StringLiteral)
		if !ok {
			return nil
		}
		locales = append(locales, text.Value.String())
	}
	return locales
}

func (c constants) options(expression ast.Expression) intl.Options {
	object, ok := c.resolve(expression).(*ast.ObjectLiteral)
	if !ok {
		return nil
	}
	options, whole := intl.Options{}, true
	for _, property := range object.Value {
		name, value := "", ast.Expression(nil)
		switch p := property.(type) {
		case *ast.PropertyKeyed:
			name, _ = literalKey(p.Key)
			value = p.Value
		case *ast.PropertyShort:
			name, value = p.Name.Name.String(), &p.Name
		}
		if name == "" {
			whole = false
		} else if options[name] = c.literal(value); options[name] == (intl.Computed{}) {
			whole = false
		}
	}
	if style := options["style"]; !whole && (style == "currency" || style == "unit") {
		delete(options, "style") // what it needs may come at run time
	}
	return options
}

func (c constants) literal(expression ast.Expression) any {
	switch e := c.resolve(expression).(type) {
	case *ast.StringLiteral:
		return e.Value.String()
	case *ast.BooleanLiteral:
		return e.Value
	case *ast.NumberLiteral:
		if whole, ok := e.Value.(int64); ok {
			return float64(whole)
		}
	}
	return intl.Computed{}
}
