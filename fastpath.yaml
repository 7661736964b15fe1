# Prompts so plain that no classifier is needed. The first rule that matches wins.
#
# A pattern must match the whole trimmed prompt, in any letter case. Python and JavaScript syntax both work.
# A rule for an easy bucket gives way when the prompt looks hard, unless it has `always: true`.
version: 1
rules:
  - id: greeting
    pattern: '(hi|hello|hey|yo|good (morning|afternoon|evening))( there)?[\s!.]*'
    bucket: trivial_chat
    latency: fast
  - id: thanks
    pattern: '((ok|okay|great|perfect)[,!.]? )?(thanks( a lot)?|thank you( very much)?|thx|cheers)[\s!.]*'
    bucket: trivial_chat
    latency: fast
  - id: what_is_short
    pattern: 'what(''s| is) (an? [\w.+#-]+( [\w.+#-]+)?|(?!(wrong|broken|left|next|best|\w+ing)\?)[\w.+#-]+)\?'
    bucket: quick_qa
    latency: fast
  - id: define_word
    pattern: 'define "?[\w-]+"?[.?]?'
    bucket: quick_qa
    latency: fast
  - id: what_does_code_do
    pattern: 'what does (this( line| function)?|`[^`\n]{1,60}`|[\w.-]+(\(\))?) (do|mean)\??'
    bucket: quick_qa
    latency: fast
  - id: explain_error_short
    pattern: '(explain (the |this )?(error|warning)( [a-z]*\d+)?|what does (this )?(error|warning)( [a-z]*\d+)? mean)[.?]?'
    bucket: quick_qa
    latency: fast
  - id: fix_typo
    pattern: 'fix (the |a |this )?typos?( in (the )?\S+)?\.?'
    bucket: simple_code_edit
    latency: fast
  - id: rename_symbol
    pattern: 'rename ((the )?(variable|function|method|class) \S+ to \S+|(the \w+ )?\S+ to \S+ in (this file|\S+\.\w+))\.?'
    bucket: simple_code_edit
    latency: fast
  - id: add_docstring
    pattern: 'add (a )?(docstrings?|jsdoc|doc comments?)( (to|for) (this function|\S+))?\.?'
    bucket: simple_code_edit
    latency: fast
  - id: remove_console_log
    pattern: '(remove|delete) (all )?(the )?(console\.logs?( statements| calls)?|(print|debug) statements)( (in|from) \S+)?\.?'
    bucket: simple_code_edit
    latency: fast
  - id: convert_var_const
    pattern: '(convert|change) var to (const|let)( in (this file|\S+))?\.?'
    bucket: simple_code_edit
    latency: fast
  - id: format_code
    pattern: '(re)?format (this|(this|the) (code|file)|\S+\.\w+)\.?'
    bucket: simple_code_edit
    latency: fast
  - id: list_files
    pattern: '(list|show) (all )?(the )?files( in (this (folder|directory)|\S+))?\.?'
    bucket: agentic_tool_loop
    latency: fast
