"""C#, VB, C++/CLI and F#: four spellings of one set of methods, over one runtime."""

from opdoc.languages.dotnet.cpp import CppCli
from opdoc.languages.dotnet.csharp import CSharp
from opdoc.languages.dotnet.fsharp import FSharp
from opdoc.languages.dotnet.language import DotNetLanguage
from opdoc.languages.dotnet.vb import VisualBasic

__all__ = ["CSharp", "CppCli", "DotNetLanguage", "FSharp", "VisualBasic"]
