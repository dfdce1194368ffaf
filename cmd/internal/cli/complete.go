package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/potts/potts/core/catalog"
	"github.com/potts/potts/core/dataset"
	"github.com/potts/potts/core/pipeline"
	"github.com/potts/potts/core/reference"
	"github.com/potts/potts/pipelines"
	"github.com/potts/potts/sdk/protocol"
)

// registerCompletions teaches the shell the values of the flags that several commands have.
func (o *options) registerCompletions(command *cobra.Command) {
	folders := cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	for flag, complete := range map[string]cobra.CompletionFunc{
		"split":   cobra.FixedCompletions(dataset.SplitChoices(), cobra.ShellCompDirectiveNoFileComp),
		"data":    cobra.FixedCompletions([]string{"yaml", "yml"}, cobra.ShellCompDirectiveFilterFileExt),
		"out":     folders,
		"plugins": folders,
		"set":     o.completeSet,
	} {
		_ = command.RegisterFlagCompletionFunc(flag, complete) // it fails where the command has no such flag
	}
	for _, child := range command.Commands() {
		o.registerCompletions(child)
	}
}

// completePipeline offers the shipped names, and the shell offers files where none matches.
func completePipeline(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return slices.DeleteFunc(pipelines.Names(), func(name string) bool { return !strings.HasPrefix(name, typed) }), cobra.ShellCompDirectiveDefault
}

// knownStages is quicker than findInstalled, as it does not wait for plugins that have failed before.
func (o *options) knownStages(ctx context.Context) ([]*protocol.StageInfo, error) {
	h, err := o.openHost(ctx)
	if err != nil {
		return nil, err
	}
	defer h.Close()
	return catalog.Installed{Host: h}.Infos(), nil
}

func (o *options) completeStage(command *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	infos, err := o.knownStages(command.Context())
	if err != nil || len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	var names []string
	for _, info := range infos {
		names = append(names, cobra.CompletionWithDesc(info.Name, reference.Summary(info)))
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// completeSet offers the paths of the pipeline on the command line. It leaves out the
// pipeline's own plugin folders, so that pressing Tab runs no program that a file names.
func (o *options) completeSet(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	source, err := pipeline.Load(pipelineNamed(args), nil)
	if err == nil && source.IsExperiment() && source.Root.Get("base") != nil {
		source, err = source.Base(source.Root.Get("base"))
	}
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	infos, err := o.knownStages(command.Context())
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	if strings.Contains(typed, "=") {
		return reference.Complete(source, infos, typed), cobra.ShellCompDirectiveNoFileComp
	}
	return reference.Complete(source, infos, typed), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}
