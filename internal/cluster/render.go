package cluster

import (
	"embed"
	"encoding/base64"
	"fmt"
	"net/netip"
	"strconv"
	"strings"
	"sync"
	"text/template"
)

//go:embed templates
var templateFiles embed.FS

var templates = sync.OnceValue(func() *template.Template {
	all := template.New("")
	return template.Must(all.Funcs(template.FuncMap{
		"quote":  quote,
		"list":   quoteList,
		"base64": func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) },
		"socket": netip.AddrPortFrom,
		"include": func(name string, data any, spaces int) string {
			indent := strings.Repeat(" ", spaces)
			return indent + strings.ReplaceAll(execute(all, name, data), "\n", "\n"+indent)
		},
	}).ParseFS(templateFiles, "templates/*"))
})

// quote makes YAML text of any value, as Go's escapes are a subset of YAML's. Every value in a
// manifest goes through it.
func quote(value any) string { return strconv.Quote(fmt.Sprint(value)) }

func quoteList(values []string) string {
	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = quote(value)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// execute panics if a template does not fit its data, which no input can cause.
func execute(all *template.Template, name string, data any) string {
	var content strings.Builder
	if err := all.ExecuteTemplate(&content, name, data); err != nil {
		panic(err)
	}
	return content.String()
}

// files collects rendered files by name.
type files map[string]string

func (f files) render(name, templateName string, data any) {
	f[name] = execute(templates(), templateName+".tmpl", data)
}
