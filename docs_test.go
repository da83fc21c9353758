package berth_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func pages(t *testing.T) map[string]string {
	all := map[string]string{}
	for _, pattern := range []string{"*.md", "docs/*.md", "examples/*/*.md"} {
		files, err := filepath.Glob(pattern)
		require.NoError(t, err)
		for _, file := range files {
			text, err := os.ReadFile(file)
			require.NoError(t, err)
			all[file] = strings.ReplaceAll(string(text), "\r\n", "\n")
		}
	}
	return all
}

func TestCodeInTheManualIsAnExcerptOfCodeThatIsCompiled(t *testing.T) {
	words := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	var compiled strings.Builder
	for _, text := range sources(t) {
		compiled.WriteString(words(text) + "\n")
	}
	blocks := 0
	for file, text := range pages(t) {
		for _, block := range regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(text, -1) {
			blocks++
			assert.True(t, strings.Contains(compiled.String(), words(block[1])), "%s has code that no Go file has:\n%s", file, block[1])
		}
	}
	require.Positive(t, blocks)
}

func TestLinksInTheManualLeadToFiles(t *testing.T) {
	for file, text := range pages(t) {
		for _, link := range regexp.MustCompile(`\]\(([^):#]+)(#[^)]*)?\)`).FindAllStringSubmatch(text, -1) {
			_, err := os.Stat(filepath.Join(filepath.Dir(file), link[1]))
			assert.NoError(t, err, file)
		}
	}
}

func TestLinksInTheManualLeadToHeadings(t *testing.T) {
	all := pages(t)
	for file, text := range all {
		for _, link := range regexp.MustCompile(`\]\(([^):#]+\.md)?#([^)]*)\)`).FindAllStringSubmatch(text, -1) {
			target := file
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(file), link[1])
			}
			assert.Contains(t, anchors(all[target]), link[2], "%s links to %s", file, target)
		}
	}
}

// anchors returns the names by which links reach the headings of a page.
func anchors(page string) (names []string) {
	prose := regexp.MustCompile("(?s)```.*?```").ReplaceAllString(page, "")
	punctuation := regexp.MustCompile(`[^\pL\pN _-]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(prose, -1) {
		name := punctuation.ReplaceAllString(strings.ToLower(heading[1]), "")
		names = append(names, strings.ReplaceAll(name, " ", "-"))
	}
	return names
}

func TestTheManualListsEveryCodeOfAReason(t *testing.T) {
	rules, codes := pages(t)[filepath.Join("docs", "rules.md")], 0
	for _, text := range sources(t) {
		for _, code := range regexp.MustCompile(`(?m)^(?:\t|const )Code[A-Z]\w* += "(.*)"$`).FindAllStringSubmatch(text, -1) {
			codes++
			assert.True(t, strings.Contains(rules, "`"+code[1]+"`"), code[1])
		}
	}
	require.Positive(t, codes)
}
