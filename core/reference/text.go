package reference

import (
	"fmt"
	"strings"

	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/internal/table"
	"github.com/potts/potts/sdk/protocol"
)

// List returns a line for each stage: its kind, its name, what serves it, and its summary.
func List(infos []*protocol.StageInfo, server func(*protocol.StageInfo) string) string {
	t := table.Table{Header: []string{"KIND", "NAME", "PLUGIN", "SUMMARY"}, Labels: 4}
	for _, section := range pipeline.Sections {
		for _, info := range ofKind(infos, section.Kind) {
			t.Add(info.Kind.Word(), info.Name, server(info), Summary(info))
		}
	}
	return t.Text()
}

// Text documents one stage for a terminal.
func Text(info *protocol.StageInfo, server string) string {
	var text strings.Builder
	text.WriteString(table.Wrap(fmt.Sprintf("%s (%s, in %s)", info.Name, info.Kind.Word(), server), ""))
	for _, paragraph := range paragraphs(info.Doc + "\n\n" + facts(info)) {
		text.WriteString("\n" + table.Wrap(paragraph, ""))
	}
	for _, t := range []table.Table{optionTable(info), parameterTable(info)} {
		if len(t.Rows) > 0 {
			fmt.Fprintf(&text, "\n%ss:\n", t.Header[0])
		}
		for _, row := range t.Rows {
			text.WriteString(table.Wrap(fmt.Sprintf("%s (%s; %s: %s)", row[0], row[2], strings.ToLower(t.Header[1]), row[1]), "  "))
			text.WriteString(table.Wrap(row[3], "      "))
		}
	}
	return text.String()
}

const preface = `# Stages

<!-- Generated from the stages' own descriptions by "make docs". Edit those, not this page. -->

Every stage that a [pipeline](pipelines.md) can name with ` + "`use`" + `. ` + "`potts plugin list`" + ` and
` + "`potts plugin doc NAME`" + ` show the same for the plugins installed on your machine.

An option whose default is *auto* is derived from the data unless you set it. A parameter is set by
the learner, within bounds that ` + "`params`" + ` can narrow. Fitting may move its start.
`

// Markdown documents all the stages as one page.
func Markdown(infos []*protocol.StageInfo) string {
	var index, body strings.Builder
	anchors := map[string]int{}
	for _, section := range pipeline.Sections {
		title := strings.ToUpper(section.Key[:1]) + strings.TrimSuffix(section.Key[1:], "s") + "s"
		fmt.Fprintf(&body, "\n## %s\n", title)
		var links []string
		for _, info := range ofKind(infos, section.Kind) {
			anchor := info.Name
			if earlier := anchors[info.Name]; earlier > 0 {
				anchor += fmt.Sprint("-", earlier) // as GitHub numbers repeated headings
			}
			anchors[info.Name]++
			links = append(links, fmt.Sprintf("[%s](#%s)", info.Name, anchor))
			body.WriteString(stageMarkdown(info))
		}
		fmt.Fprintf(&index, "- **%s:** %s\n", title, strings.Join(links, ", "))
	}
	return preface + "\n" + index.String() + body.String()
}

func stageMarkdown(info *protocol.StageInfo) string {
	text := fmt.Sprintf("\n### %s\n", info.Name)
	for _, paragraph := range paragraphs(info.Doc + "\n\n" + facts(info)) {
		text += "\n" + paragraph + "\n"
	}
	for _, t := range []table.Table{optionTable(info), parameterTable(info)} {
		if len(t.Rows) > 0 {
			text += "\n" + t.Markdown()
		}
	}
	return text
}
