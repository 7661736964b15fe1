import type { Command, Option } from "commander";

export const SHELLS = ["bash", "zsh", "fish"] as const;

/** A completion script, made from the very definitions that parse the commands. */
export function completionScript(shell: (typeof SHELLS)[number], programs: Command[]): string {
  if (shell === "fish") return programs.flatMap(fishLines).join("\n");
  const bash = programs.map(bashFunction).join("\n");
  return shell === "zsh" ? `autoload -U +X bashcompinit && bashcompinit\n${bash}` : bash;
}

function flagsOf(command: Command): Option[] {
  return command
    .createHelp()
    .visibleOptions(command)
    .filter(({ long }) => long);
}

/** Values such as `<cheap|best>`. */
function choicesOf({ flags }: Option): string[] {
  return /<(\w+(?:\|\w+)+)>/.exec(flags)?.[1]?.split("|") ?? [];
}

function bashFunction(program: Command): string {
  const name = `_${program.name().replaceAll("-", "_")}`;
  const valued = new Map(
    [program, ...program.commands]
      .flatMap(flagsOf)
      .filter(({ required }) => required)
      .map((option) => [option.long, choicesOf(option)]),
  );
  const words = (command: Command): string =>
    [...command.commands.map((sub) => sub.name()), ...flagsOf(command).map(({ long }) => long)].join(" ");
  return [
    `${name}() {`,
    "  local words",
    `  case "\${COMP_WORDS[COMP_CWORD-1]} \${COMP_WORDS[1]} " in`,
    ...[...valued].map(([flag, choices]) => `    '${flag} '*) words='${choices.join(" ")}' ;;`),
    `    *'${program.name()} '*) words='${words(program)}' ;;`,
    ...program.commands.map((command) => `    *' ${command.name()} ') words='${words(command)}' ;;`),
    `    *) words='${words(program)}' ;;`,
    "  esac",
    `  COMPREPLY=($(compgen -W "$words" -- "\${COMP_WORDS[COMP_CWORD]}"))`,
    "}",
    `complete -o default -F ${name} ${program.name()}`,
  ].join("\n");
}

function fishLines(program: Command): string[] {
  const start = `complete -c ${program.name()}`;
  const about = (text: string): string => `-d '${text.replace(/['\\]/g, "\\$&")}'`;
  const flagLines = (command: Command, condition: string): string[] =>
    flagsOf(command).map((option) => {
      const choices = choicesOf(option);
      const value = choices.length > 0 ? ` -x -a '${choices.join(" ")}'` : option.required ? " -r" : "";
      return `${start}${condition} -l ${option.long?.slice(2)}${value} ${about(option.description)}`;
    });
  return [
    ...flagLines(program, ""),
    ...program.commands.flatMap((command) => [
      `${start} -f -n __fish_use_subcommand -a ${command.name()} ${about(command.description())}`,
      ...flagLines(command, ` -n '__fish_seen_subcommand_from ${command.name()}'`),
    ]),
  ];
}
