package release

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/types"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
)

const record = "testdata/api.txt"

var update = flag.Bool("update", false, "rewrite "+record+" from the code")

func TestThePublicPackagesKeepTheirRecordedAPI(t *testing.T) {
	all, err := checked("darwin/arm64") // they are the same everywhere, and this one is checked anyway
	if err != nil {
		t.Fatal(err)
	}
	var present []string
	for _, name := range public {
		present = append(present, promises(all[module+name])...)
	}
	if *update {
		if err := os.WriteFile(record, []byte(strings.Join(present, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	recorded, err := os.ReadFile(record)
	if err != nil || len(recorded) == 0 {
		t.Fatal("there is no record: ", err)
	}
	if broken := without(strings.Split(strings.TrimSpace(strings.ReplaceAll(string(recorded), "\r", "")), "\n"), present); len(broken) > 0 {
		t.Errorf("These are gone or have changed, which breaks users' programs:\n%s\nIf they were never released: go test ./e2e/release -update",
			strings.Join(broken, "\n"))
	}
}

func TestOnlyIncompatibleChangesBreakTheRecord(t *testing.T) {
	for _, test := range []struct {
		before, after string
		breaks        bool
	}{
		{"func F(a int, f func(x, y int)) (n int)", "func F(b int, g func(int, int)) int; func G()", false},
		{"type T struct{ A, b int }; func (*T) M()", "type T struct{ B, A int }; func (T) M(); func (T) N()", false},
		{"type I interface{ M(); m() }", "type I interface{ M(); N(); m() }", false},
		{"type T struct{ A int }", "type T struct{ A int `help:\"a\"` }", false},
		{"func F()", "func G()", true},
		{"func F(...int)", "func F([]int)", true},
		{"func F[T any](T) {}", "func F[T comparable](T) {}", true},
		{"type T struct{ A int }", "type T struct{ A int64 }", true},
		{"type T struct{ A int `json:\"a\"` }", "type T struct{ A int `json:\"b\"` }", true},
		{"type e struct{ A int }; type T struct{ e }", "type e struct{}; type T struct{ e }", true},
		{"type T int; func (T) M()", "type T int; func (*T) M()", true},
		{"type I interface{ M() }", "type I interface{ M(); N() }", true},
		{"type T int", "type T string", true},
		{"const C = 1", "const C = 2", true},
		{"var V int", "var V string", true},
	} {
		if broken := without(promisesOf(t, test.before), promisesOf(t, test.after)); (len(broken) > 0) != test.breaks {
			t.Errorf("from %s to %s breaks %q", test.before, test.after, broken)
		}
	}
}

func promisesOf(t *testing.T, source string) []string {
	t.Helper()
	file, err := parser.ParseFile(positions, "", "package p; "+source, 0)
	if err != nil {
		t.Fatal(err)
	}
	pkg, err := (&types.Config{IgnoreFuncBodies: true}).Check("p", positions, []*ast.File{file}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return promises(pkg)
}

func without(lines, others []string) []string {
	return slices.DeleteFunc(lines, func(line string) bool { return slices.Contains(others, line) })
}

// promises lists what a package offers, in lines that a compatible change can only add to.
func promises(pkg *types.Package) (lines []string) {
	for _, name := range pkg.Scope().Names() {
		if !ast.IsExported(name) {
			continue
		}
		var facts []string
		switch object := pkg.Scope().Lookup(name).(type) {
		case *types.Const:
			facts = []string{fmt.Sprintf(" const %s = %s", object.Type(), object.Val().ExactString())}
		case *types.Var:
			facts = []string{" var " + spell(object.Type())}
		case *types.Func:
			s := object.Signature()
			facts = []string{constraints(s.TypeParams()) + " " + spell(types.NewSignatureType(nil, nil, nil, s.Params(), s.Results(), s.Variadic()))}
		case *types.TypeName:
			facts = factsOfType(object.Type())
		}
		for _, fact := range facts {
			lines = append(lines, strings.ReplaceAll(pkg.Name()+"."+name+fact, module, ""))
		}
	}
	slices.Sort(lines)
	return lines
}

func factsOfType(t types.Type) (facts []string) {
	if alias, ok := t.(*types.Alias); ok {
		return []string{" = " + spell(alias.Rhs())}
	}
	kind := spell(t.Underlying())
	switch underlying := t.Underlying().(type) {
	case *types.Struct:
		kind, facts = "struct", fields(underlying)
	case *types.Interface:
		// A further method breaks users' implementations, unless there can be none.
		if slices.ContainsFunc(slices.Collect(underlying.Methods()), func(method *types.Func) bool { return !method.Exported() }) {
			kind = "sealed interface"
		}
	}
	for receiver, set := range map[string]types.Type{" method ": t, " pointer method ": types.NewPointer(t)} {
		for method := range types.NewMethodSet(set).Methods() {
			if method.Obj().Exported() {
				facts = append(facts, "."+method.Obj().Name()+receiver+spell(method.Type()))
			}
		}
	}
	return append(facts, constraints(t.(*types.Named).TypeParams())+" type "+kind)
}

func fields(s *types.Struct) (facts []string) {
	for i := range s.NumFields() {
		field := s.Field(i)
		if field.Exported() {
			fact := "." + field.Name() + " field " + spell(field.Type())
			if name, ok := reflect.StructTag(s.Tag(i)).Lookup("json"); ok { // other tags, such as a flag's help, are no promise
				fact += fmt.Sprintf(" json:%q", name)
			}
			facts = append(facts, fact)
		}
		if promoted, ok := field.Type().Underlying().(*types.Struct); ok && field.Embedded() {
			facts = append(facts, fields(promoted)...)
		}
	}
	return facts
}

func constraints(parameters *types.TypeParamList) (text string) {
	for parameter := range parameters.TypeParams() {
		text += fmt.Sprintf("[%s %s]", parameter, spell(parameter.Constraint()))
	}
	return text
}

// spell writes a type without the names of parameters, which are free to change.
func spell(t types.Type) string {
	text := types.TypeString(t, (*types.Package).Name)
	expression, err := parser.ParseExpr(text)
	if err != nil {
		return text
	}
	ast.Inspect(expression, func(node ast.Node) bool {
		if function, ok := node.(*ast.FuncType); ok {
			for _, list := range []*ast.FieldList{function.Params, function.Results} {
				for i := 0; list != nil && i < len(list.List); i++ {
					list.List[i].Names = nil
				}
			}
		}
		return true
	})
	return types.ExprString(expression)
}
