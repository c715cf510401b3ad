package settings

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/cli/document"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// File gives a command --config. The command takes from the file the settings that it has flags for.
type File struct {
	Path string `name:"config" env:"ATTACCA_CONFIG" placeholder:"FILE" predictor:"file" help:"A YAML file of settings, keyed by flag name."`
}

// BeforeResolve is the hook by which kong learns the file's values.
func (File) BeforeResolve(ctx *kong.Context) error {
	path, _ := ctx.FlagValue(findFlag(ctx.Flags(), "config")).(string)
	if path == "" {
		return nil
	}
	values, err := readFile(path)
	if err != nil {
		return err
	}
	ctx.AddResolver(kong.ResolverFunc(func(_ *kong.Context, _ *kong.Path, flag *kong.Flag) (any, error) {
		if slices.ContainsFunc(flag.Envs, func(name string) bool { return os.Getenv(name) != "" }) {
			return nil, nil
		}
		return values[flag.Name], nil
	}))
	return nil
}

func findFlag(flags []*kong.Flag, name string) *kong.Flag {
	return slice.Find(flags, func(flag *kong.Flag) bool { return flag.Name == name })
}

// readFile returns each setting as the text that its flag would be given. It checks
// them all, so that a fault does not hide behind a flag that overrides it today.
func readFile(path string) (map[string]any, error) {
	documents, err := document.ReadFile(path)
	if err != nil || len(documents) == 0 {
		return nil, err
	}
	if len(documents) > 1 {
		return nil, documents[1].Errorf("", "settings are one YAML document, but a second starts here")
	}
	file := documents[0]
	members, ok := file.Value.(*jsonv.Object)
	if !ok {
		return nil, file.Errorf("", "expected settings such as listen: 127.0.0.1:8080")
	}
	flags := NewParser(&Server{}, kong.NoDefaultHelp()).Model.Flags
	values := map[string]any{}
	var faults []error
	for key, value := range members.All() {
		flag := findFlag(flags, key)
		if flag == nil {
			faults = append(faults, file.Errorf(key, "%s: unknown setting; %s", key, suggest(flags, key)))
			continue
		}
		if value == nil {
			continue
		}
		text, err := flagText(flag, value)
		if err == nil {
			err = check(flag, text)
		}
		if err != nil {
			faults = append(faults, file.Errorf(key, "%s: %w", key, err))
		}
		values[key] = text
	}
	return values, errors.Join(faults...)
}

func suggest(flags []*kong.Flag, key string) string {
	bare := strings.NewReplacer("-", "", "_", "")
	var names []string
	for _, flag := range flags {
		if strings.EqualFold(bare.Replace(flag.Name), bare.Replace(key)) {
			return "write " + flag.Name
		}
		names = append(names, flag.Name)
	}
	return "the settings are " + strings.Join(names, ", ")
}

func flagText(flag *kong.Flag, value any) (string, error) {
	var parts []string
	switch value := value.(type) {
	case []any:
		if !flag.IsCumulative() {
			return "", errors.New("expected one value, but found a list")
		}
		for _, item := range value {
			text, err := scalarText(item)
			if err != nil {
				return "", err
			}
			parts = append(parts, text)
		}
	case *jsonv.Object:
		if !flag.IsMap() {
			return "", errors.New("expected a value, but found a mapping")
		}
		for name, item := range value.All() {
			text, err := scalarText(item)
			if err != nil {
				return "", fmt.Errorf("%s: %w", name, err)
			}
			parts = append(parts, name+"="+text)
		}
	default:
		return scalarText(value)
	}
	return kong.JoinEscaped(parts, ','), nil
}

func scalarText(value any) (string, error) {
	switch value := value.(type) {
	case string:
		return value, nil
	case bool, jsonv.Number:
		return string(jsonv.Encode(value)), nil
	default:
		return "", fmt.Errorf("expected a plain value, but found %.60s", jsonv.Encode(value))
	}
}

func check(flag *kong.Flag, text string) error {
	if flag.Enum != "" && !flag.EnumMap()[text] {
		return fmt.Errorf("expected one of %s, but found %q", strings.Join(flag.EnumSlice(), ", "), text)
	}
	scan := kong.Scan().PushTyped(text, kong.FlagValueToken)
	return errors.Unwrap(flag.Parse(scan, reflect.New(flag.Target.Type()).Elem())) // without the flag's name
}
