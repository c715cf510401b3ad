package route

import (
	"strings"

	"github.com/attacca-engine/attacca/model"
)

const namespacePrefix = "/ns/"

// NamespacePath returns what a namespace's paths begin with, which for the default namespace is nothing.
func NamespacePath(name string) string {
	if name == "" || name == model.DefaultNamespace {
		return ""
	}
	return namespacePrefix + name
}

// CutNamespace splits a path that begins with /ns/{name}. Any other has no name, and is all rest.
func CutNamespace(path string) (name, rest string) {
	after, found := strings.CutPrefix(path, namespacePrefix)
	if name, _, _ = strings.Cut(after, "/"); !found || name == "" {
		return "", path
	}
	return name, after[len(name):]
}
