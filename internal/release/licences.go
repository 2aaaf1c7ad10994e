package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A component is a work of others that is built into a program.
type component struct {
	root   string
	linked []string // the folders of its packages, which may have licences of their own
}

// licences returns those of all components, as licences/COMPONENT/FILE.
func (b build) licences() (files, error) {
	components, err := b.components()
	if err != nil {
		return nil, err
	}
	all := files{}
	for name, c := range components {
		found, err := c.licences()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		for file, text := range found {
			all[path.Join("licences", name, file)] = text
		}
	}
	return all, nil
}

func (b build) components() (map[string]component, error) {
	listing, err := b.goCommand("list", "-deps", "-json=Dir,Root,Module", b.mainPackage())
	if err != nil {
		return nil, err
	}
	components := map[string]component{"uplot": {root: "internal/report/web/uplot"}}
	for decoder := json.NewDecoder(bytes.NewReader(listing)); decoder.More(); {
		var linked struct {
			Dir, Root string
			Module    *struct{ Path, Dir string }
		}
		if err := decoder.Decode(&linked); err != nil {
			return nil, err
		}
		name, root := "go", linked.Root
		if linked.Module != nil {
			name, root = linked.Module.Path, linked.Module.Dir
		}
		if strings.HasPrefix(name+"/", projectModule+"/") {
			continue
		}
		folder, err := filepath.Rel(root, linked.Dir)
		if err != nil {
			return nil, err
		}
		components[name] = component{root, append(components[name].linked, filepath.ToSlash(folder))}
	}
	return components, nil
}

var (
	licenceName = regexp.MustCompile(`(?i)^((un)?licen[cs]e|copying)`)
	// A notice goes with a licence, but is none itself. It may be a folder.
	noticeName = regexp.MustCompile(`(?i)^(notice|patents|third.party.licen[cs]es)`)
)

// licences returns the licences and notices in the linked folders and those above them. The root must have a licence.
func (c component) licences() (files, error) {
	root, found, licensed := os.DirFS(c.root), files{}, false
	err := fs.WalkDir(root, ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		legal := slices.ContainsFunc(strings.Split(file, "/"), func(name string) bool {
			return licenceName.MatchString(name) || noticeName.MatchString(name)
		})
		switch {
		case entry.IsDir() && !legal && !c.leadsToLinked(file):
			return fs.SkipDir
		case !entry.IsDir() && legal && path.Ext(file) != ".go":
			licensed = licensed || licenceName.MatchString(file)
			found[file], err = fs.ReadFile(root, file)
		}
		return err
	})
	if err == nil && !licensed {
		return nil, fmt.Errorf("there is no licence in %s", c.root)
	}
	return found, err
}

func (c component) leadsToLinked(folder string) bool {
	return folder == "." || slices.ContainsFunc(c.linked, func(linked string) bool { return strings.HasPrefix(linked+"/", folder+"/") })
}
