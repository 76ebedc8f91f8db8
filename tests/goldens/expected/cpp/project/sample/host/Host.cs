// .NET makes no executable from C++/CLI, so this program calls the library that Program.cpp becomes.
Sample.Run();
