package userdata

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

var (
	// cloudInitHeader matches the starts by which cloud-init tells its formats apart.
	cloudInitHeader = regexp.MustCompile(`(?i)^\s*(#cloud-config-archive|#cloud-config-jsonp|#cloud-config|#cloud-boothook|#include|#part-handler|#!|## template: jinja)([^\r\n]*)`)
	// nearHeader matches a header, or a misspelt one, on any line before the first that is neither a comment nor "---".
	nearHeader  = regexp.MustCompile(`(?i)^(?:[ \t]*(?:---|%.*|#.*)?[ \t]*\n)*?[ \t]*(#*[ \t]*cloud[-_ ]?(?:config|init)[ \t]*(?:\n|$)|#!/)`)
	yamlComment = regexp.MustCompile(`#.*`)
	knownTag    = regexp.MustCompile(`^(!?|!!(binary|bool|float|int|map|merge|null|omap|pairs|python/unicode|seq|set|str|timestamp))$`)
	// withoutEscapes removes \/, which cloud-init's YAML parser takes and ours does not, and \t, which would count as a quoted tab.
	withoutEscapes = strings.NewReplacer(`\\`, `\\`, `\/`, `/`, `\t`, `t`)

	commonCloudConfigKeys = []string{
		"bootcmd", "chpasswd", "fqdn", "hostname", "package_update", "package_upgrade", "packages", "runcmd",
		"ssh_authorized_keys", "ssh_pwauth", "users", "write_files",
	}
)

// readCloudInit does not judge a Jinja template, since only the host knows what that renders to.
func readCloudInit(text string) (Reading, bool) {
	found := cloudInitHeader.FindStringSubmatch(text)
	if found == nil {
		return Reading{}, false
	}
	reading := Reading{Program: CloudInit}
	switch header, restOfLine := strings.ToLower(found[1]), found[2]; header {
	case cloudConfigHeader:
		reading = readCloudConfig(text)
		if strings.Contains(restOfLine, ":") && !strings.HasPrefix(restOfLine, " #") {
			reading.Unread = `a key stands on the line of "#cloud-config", where it counts as a comment; put a line break after the header`
		}
	case "#!":
		if !strings.HasPrefix(text, header) {
			reading.Unread = `the script has spaces or an empty line before its "#!", so it cannot be run; remove them, as a heredoc with <<- does`
		} else if !strings.Contains(text, "\n") && strings.Contains(text, "\r") {
			reading.Unread = "the script's lines end in CR alone, so it cannot be run; save it with LF"
		}
	}
	return reading, true
}

// readMisplacedHeader recognises a header that cloud-init does not see.
func readMisplacedHeader(text string) (Reading, bool) {
	found := nearHeader.FindStringSubmatch(text)
	switch {
	case found == nil:
		return Reading{}, false
	case found[1] == "#!/":
		return Reading{Program: CloudInit, Unread: `cloud-init runs a script only if "#!" is at its very start; remove what stands above that`}, true
	default:
		return Reading{Program: CloudInit, Unread: `cloud-init reads it only if its first line is exactly "#cloud-config"; ` +
			`check the spelling, and put any "---" or comment below that line`}, true
	}
}

func readCloudConfig(text string) Reading {
	reading := Reading{Program: CloudInit}
	documents, err := yamlDocuments(withoutEscapes.Replace(text))
	switch {
	case err != nil:
		reading.Broken = yamlFault("a cloud-config", err)
	case len(documents) > 1:
		reading.Broken = errors.New(`it is a cloud-config of several YAML documents, and cloud-init takes only one; remove the "---" between them or at the end`)
	case len(documents) == 0 || documents[0].Tag == "!!null":
	case !isMapping(documents[0]):
		reading.Broken = errors.New(`it is a cloud-config that holds a list or plain text; write keys and values, such as "runcmd: […]"`)
	default:
		reading.Broken = refusedValue(documents[0])
		reading.NamesHost = child(documents[0], "hostname") != nil || child(documents[0], "fqdn") != nil
		if strings.Count(yamlComment.ReplaceAllString(text, ""), "\t") > quotedTabs(documents[0]) {
			reading.Unread = "it has a tab outside of quotes and blocks, for which cloud-init drops the whole cloud-config; use spaces, also at the ends of lines"
		}
	}
	return reading
}

// quotedTabs counts the tabs in quoted values and blocks, which are the only ones that cloud-init's parser takes.
func quotedTabs(node *yaml.Node) (count int) {
	if node.Style&^yaml.TaggedStyle != 0 {
		count = strings.Count(node.Value, "\t")
	}
	for _, inner := range node.Content {
		count += quotedTabs(inner)
	}
	return count
}

// refusedValue finds what is valid YAML, but makes cloud-init drop the whole file.
func refusedValue(node *yaml.Node) error {
	if tag := writtenTag(node); !knownTag.MatchString(tag) {
		return fmt.Errorf(`it is a cloud-config in which YAML takes a value on line %d for a tag, because it starts with "!"; put that value in quotes`, node.Line)
	}
	if isMapping(node) {
		for pair := range slices.Chunk(node.Content, 2) {
			if key := pair[0]; key.Kind == yaml.MappingNode || key.Kind == yaml.SequenceNode {
				return fmt.Errorf(`it is a cloud-config with brackets in place of a key on line %d; put that value in quotes, or, `+
					`if it is a {{ template }}, put "## template: jinja" above "#cloud-config"`, key.Line)
			}
		}
	}
	for _, inner := range node.Content {
		if err := refusedValue(inner); err != nil {
			return err
		}
	}
	return nil
}
