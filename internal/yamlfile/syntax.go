package yamlfile

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

var (
	yamlError = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)`)
	// yaml.v3 counts lines from 0 in its parser's errors, and from 1 in its scanner's.
	parserProblem = regexp.MustCompile(`^did not find expected (key|'-'|','|node content|<document)`)
)

// A slip is a common mistake: what yaml.v3 says of it, how its line looks, and the remedy.
type slip struct {
	problem, line *regexp.Regexp
	advice        string
}

var slips = []slip{
	{
		regexp.MustCompile(`tab character|cannot start any token`), regexp.MustCompile(`^[ -]*\t`),
		"this line is indented with a tab, which YAML forbids; use spaces",
	},
	{
		regexp.MustCompile(`expected (','|node content)`), regexp.MustCompile(`([\[,]|\{.*:)\s*#[0-9a-fA-F]{3,8}\b`),
		`YAML takes # for the start of a comment; put the colour in quotes, as in "#008000"`,
	},
	{
		regexp.MustCompile(`alphabetic or numeric|unknown anchor`), regexp.MustCompile(`^[^#]*[:\[,-]\s*\*\w*[./*]`),
		`YAML takes a leading * for an alias; put the pattern in quotes, as in "*.jpg"`,
	},
	{
		regexp.MustCompile(`escape|hexdecimal`), regexp.MustCompile(`".*\\`),
		`a backslash in double quotes starts an escape; write paths with /`,
	},
}

var noBreakSpace = regexp.MustCompile(`^[ -]*([\pL\pN_.-]+:)?\x{a0}`)

// checkPasted reports what copying from a web page leaves behind. YAML would take it for part of a key or value.
func checkPasted(origin Place, lines []string) error {
	for i, line := range lines {
		switch {
		case strings.HasPrefix(line, "```"):
			return origin.at(i+1, 0).Errorf("this is a Markdown code fence, not YAML; remove the lines that start with ```")
		case strings.HasPrefix(line, "%YAML 1.2"):
			return origin.at(i+1, 0).Errorf("remove this line, which names a version of YAML; the rest needs no change")
		case strings.ContainsRune(line, '\u00a0') && noBreakSpace.MatchString(line):
			return origin.at(i+1, 0).Errorf("this line has a no-break space where YAML needs an ordinary one; type it again")
		}
	}
	return nil
}

// explain rewrites a syntax error of yaml.v3 with its place and, if it is a common one, its cause.
func explain(err error, origin Place, lines []string) error {
	parts := yamlError.FindStringSubmatch(err.Error())
	if parts == nil {
		return origin.Errorf("%w", err)
	}
	line, _ := strconv.Atoi(parts[1]) // absent on the first line
	problem := parts[2]
	parser := parserProblem.MatchString(problem)
	if parser || line == 0 {
		line++
	}
	for i, text := range lines {
		if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
			return origin.at(i+1, 0).Errorf("this is not UTF-8 text; save the file as UTF-8")
		}
	}
	for _, s := range slips {
		if !s.problem.MatchString(problem) {
			continue
		}
		for i := max(line-2, 0); i < len(lines); i++ {
			if s.line.MatchString(lines[i]) {
				return origin.at(i+1, 0).Errorf("%s", s.advice)
			}
		}
	}
	if parser {
		return origin.at(line, 0).Errorf("YAML %s in what starts here; check the indentation, brackets and quotes", problem)
	}
	return origin.at(line, 0).Errorf("not valid YAML: %s", problem)
}
