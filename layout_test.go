package berth_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const module = "github.com/berth/berth"

// layers lists the packages from the bottom up. One imports only those on an
// earlier line. A name that ends in /... stands for all below it, which may import each other.
var layers = [][]string{
	{"internal/quantity", "internal/duration", "internal/exact", "internal/heap", "internal/timeline"},
	{"."},
	{"internal/store", "internal/yamldoc"},
	{"cache"},
	{"scheduler/internal/queue", "scheduler/internal/tally"},
	{"scheduler/internal/hook"},
	{"scheduler/internal/topo"},
	{"scheduler/internal/rank"},
	{"scheduler/internal/place"},
	{"scheduler/internal/evict"},
	{"scheduler/internal/solve"},
	{"scheduler/internal/wake"},
	{"scheduler/internal/cycle"},
	{"scheduler"},
	{"scheduler/outlook", "scheduler/sim/..."},
	{"scheduler/schedtest/..."},
	{"plugins/ageing", "plugins/drf", "plugins/elasticquota", "plugins/expectedruntime", "plugins/fragmentation", "plugins/nominatednode", "plugins/proportional", "plugins/resourcefit", "plugins/sra"},
	{"plugins/cooldown", "plugins/reservation"},
	{"plugins"},
	{"plugins/config"},
	{"examples/...", "benchmarks/..."},
}

func layerOf(t *testing.T, pkg string) (layer int, name string) {
	for layer, names := range layers {
		for _, name := range names {
			if tree, ok := strings.CutSuffix(name, "/..."); name == pkg || ok && strings.HasPrefix(pkg+"/", tree+"/") {
				return layer, name
			}
		}
	}
	t.Fatalf("package %s is in no layer", pkg)
	return 0, ""
}

// sources returns the text of each Go file in the repository, by path.
func sources(t *testing.T) map[string]string {
	files := map[string]string{}
	require.NoError(t, filepath.WalkDir(".", func(file string, _ fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(file, ".go") {
			var text []byte
			text, err = os.ReadFile(file)
			files[filepath.ToSlash(file)] = string(text)
		}
		return err
	}))
	return files
}

// imports returns what each package imports, without its tests.
func imports(t *testing.T) map[string][]string {
	all := map[string][]string{}
	for file, text := range sources(t) {
		if strings.HasSuffix(file, "_test.go") {
			continue
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), file, text, parser.ImportsOnly)
		require.NoError(t, err)
		list := all[path.Dir(file)]
		for _, spec := range parsed.Imports {
			imported, err := strconv.Unquote(spec.Path.Value)
			require.NoError(t, err)
			list = append(list, imported)
		}
		all[path.Dir(file)] = list
	}
	return all
}

func inModule(imported string) (pkg string, ok bool) {
	rest, ok := strings.CutPrefix(imported, module)
	return path.Clean("./" + rest), ok
}

func TestImportsRunOneWay(t *testing.T) {
	for pkg, list := range imports(t) {
		layer, name := layerOf(t, pkg)
		for _, imported := range list {
			other, ok := inModule(imported)
			if !ok {
				continue
			}
			otherLayer, otherName := layerOf(t, other)
			require.True(t, otherLayer < layer || otherName == name, "%s imports %s", pkg, other)
			// The configuration reader is no plugin, and shares its YAML walker with the other readers.
			if pkg == "plugins/config" && other == "internal/yamldoc" {
				continue
			}
			if strings.HasPrefix(pkg, "plugins") || strings.HasPrefix(pkg, "examples") {
				require.True(t, otherName == name || !strings.Contains(other, "internal/"), "%s imports %s, which is not public", pkg, other)
			}
		}
	}
}

func TestTheSchedulerAndItsPluginsLinkLittleFromOutside(t *testing.T) {
	all := imports(t)
	reached, outside := []string{"scheduler", "plugins", "plugins/sra", "plugins/proportional", "plugins/reservation"}, map[string]bool{}
	for i := 0; i < len(reached); i++ {
		for _, imported := range all[reached[i]] {
			if pkg, ok := inModule(imported); ok && !slices.Contains(reached, pkg) {
				reached = append(reached, pkg)
			} else if host, _, _ := strings.Cut(imported, "/"); !ok && strings.Contains(host, ".") {
				outside[imported] = true
			}
		}
	}
	require.Equal(t, map[string]bool{"github.com/google/btree": true, "go.uber.org/multierr": true}, outside)
}

func TestEveryPublicPackageHasACommentAndAnExample(t *testing.T) {
	commented, shown := map[string]bool{}, map[string]bool{}
	for file, text := range sources(t) {
		dir := path.Dir(file)
		commented[dir] = commented[dir] || strings.HasPrefix(text, "// Package ")
		shown[dir] = shown[dir] || strings.Contains(text, "\nfunc Example") && strings.Contains(text, "\t// Output:")
	}
	for pkg := range commented {
		if !strings.Contains(pkg, "internal/") && !strings.HasPrefix(pkg, "examples/") && !strings.HasPrefix(pkg, "benchmarks") {
			require.True(t, commented[pkg], "%s has no package comment", pkg)
			require.True(t, shown[pkg], "%s has no runnable example", pkg)
		}
	}
}
