package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"os"
	"text/template"
)

// files has the data of files, by their paths with slashes.
type files map[string][]byte

//go:embed readme.tmpl
var readmeText string

var readme = template.Must(template.New("README").Parse(readmeText))

// completionNames has the name under which each shell looks for a program's script.
var completionNames = map[string]string{"bash": "%s.bash", "zsh": "_%s", "fish": "%s.fish", "powershell": "%s.ps1"}

func (b build) contents() (files, error) {
	contents, err := b.licences()
	if err != nil {
		return nil, err
	}
	if contents["LICENSE"], err = os.ReadFile("LICENSE"); err != nil {
		return nil, err
	}
	if contents[b.Executable()], err = b.compile(); err != nil {
		return nil, err
	}
	for shell, name := range completionNames {
		if contents["completions/"+fmt.Sprintf(name, b.Program)], err = b.runHere("completion", shell); err != nil {
			return nil, err
		}
	}
	var text bytes.Buffer
	err = readme.Execute(&text, b)
	contents["README.txt"] = text.Bytes()
	return contents, err
}
