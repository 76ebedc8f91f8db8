"""C#."""

from opdoc.languages.dotnet.language import DotNetLanguage
from opdoc.languages.dotnet.syntax import CSharpSyntax
from opdoc.languages.lexicon import C_KEYWORDS, Lexicon


class CSharp(DotNetLanguage):
    name = "csharp"
    title = "C#"
    lexer = "csharp"
    lexicon = Lexicon(f"{C_KEYWORDS} foreach in null sbyte string this uint ulong ushort var", aliases=("c#",))
    syntax = CSharpSyntax()
    extension = "cs"
    project_extension = "csproj"
    has_training_sample = True
