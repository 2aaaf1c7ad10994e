package cli

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/trellis-go/hmm/internal/explain"
)

// withCompletions tells shells what each argument and flag takes. It reads that from the help, so the two agree.
// Cobra never frees a flag's completion, so a worker's commands, which are made for each task, do without.
func withCompletions(root *cobra.Command) *cobra.Command {
	addCompletionCommand(root)
	registerFlagCompletions(root)
	for _, cmd := range root.Commands() {
		registerFlagCompletions(cmd)
		if cmd.ValidArgsFunction == nil {
			cmd.ValidArgsFunction = completeArgument
		}
	}
	return root
}

// addCompletionCommand adds cobra's, which by itself would call an unknown shell a success, and ignore -o.
func addCompletionCommand(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	cmd, _, _ := root.Find([]string{"completion"})
	cmd.Short = "Print the script that completes commands in a shell"
	cmd.Example = "  source <(" + root.Name() + " completion bash)"
	cmd.RunE = func(*cobra.Command, []string) error { return errors.New("give a shell: bash, zsh, fish or powershell") }
	cmd.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		if cmd.Flags().Changed("output") {
			return errors.New("the script goes to standard output, so save it with > and not -o")
		}
		return nil
	}
}

func registerFlagCompletions(cmd *cobra.Command) {
	register := func(flag *pflag.Flag) { cmd.RegisterFlagCompletionFunc(flag.Name, flagCompletion(flag)) }
	cmd.Flags().VisitAll(register)
	cmd.PersistentFlags().VisitAll(register)
}

func flagCompletion(flag *pflag.Flag) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		switch {
		case flag.Name == "section":
			return completeAfter(",", typed, explain.AllSections())
		case flag.Name == "durations", flag.Name == "emit" && plainColumn.MatchString(typed):
			named := slices.DeleteFunc(helpWord.FindAllString(flag.Usage, -1), func(word string) bool { return families[word] == nil })
			return completeAfter("=+*", typed, slices.Compact(slices.Sorted(slices.Values(named))))
		}
		placeholder, _ := pflag.UnquoteUsage(flag)
		return completePlaceholder(placeholder, typed)
	}
}

func completeArgument(cmd *cobra.Command, before []string, typed string) ([]string, cobra.ShellCompDirective) {
	placeholders := strings.Fields(strings.ReplaceAll(cmd.Use, " | ", "|"))[1:]
	for k, placeholder := range placeholders {
		if strings.HasSuffix(placeholder, "...") {
			return completePlaceholder("file", typed)
		}
		if k == len(before) {
			return completePlaceholder(strings.Trim(placeholder, "()"), typed)
		}
	}
	return nil, cobra.ShellCompDirectiveNoFileComp
}

var (
	helpWord   = regexp.MustCompile(`\w+`)
	choiceList = regexp.MustCompile(`^[a-z\d-]+(\|[a-z\d-]+)+$`) // not N|A-B, whose capitals stand for numbers
	// Cobra's scripts would type other columns twice: a,b in bash, and a-b in zsh and fish.
	plainColumn = regexp.MustCompile(`^[\pL\pN_.]+=`)
)

func completePlaceholder(placeholder, typed string) ([]string, cobra.ShellCompDirective) {
	switch placeholder {
	case "file":
		return nil, cobra.ShellCompDirectiveDefault
	case "model", "MODEL":
		return []string{strings.TrimPrefix(modelExtension, ".")}, cobra.ShellCompDirectiveFilterFileExt
	case "folder", "DIR":
		return nil, cobra.ShellCompDirectiveFilterDirs
	}
	if choiceList.MatchString(placeholder) {
		return completeAfter("", typed, strings.Split(placeholder, "|"))
	}
	return nil, cobra.ShellCompDirectiveNoFileComp
}

// completeAfter completes what is typed after the last of the separators.
func completeAfter(separators, typed string, choices []string) (completions []string, _ cobra.ShellCompDirective) {
	done := typed[:strings.LastIndexAny(typed, separators)+1]
	for _, choice := range choices {
		if strings.HasPrefix(done+choice, typed) {
			completions = append(completions, done+choice)
		}
	}
	return completions, cobra.ShellCompDirectiveNoFileComp
}
