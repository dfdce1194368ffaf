package cli

import "github.com/spf13/cobra"

func pluginCommand(o *options) *cobra.Command {
	command := &cobra.Command{
		Use: "plugin", Short: "List, document, write and test plugins",
		// Only a command that runs has its arguments checked, and a mistyped one must fail.
		Args: cobra.NoArgs, RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(pluginListCommand(o), pluginDocCommand(o), pluginNewCommand(o), pluginTestCommand(o))
	return command
}
