// Writes the methods, calls and overrides of a folder's C# projects as a truth file, as Roslyn resolves them.
// Nothing is restored or built: a call that depends on a package is unknown, and one in an inactive `#if` branch too.
// It needs only the .NET SDK, whose own Roslyn it uses. With R=$DOTNET_ROOT/sdk/VERSION/Roslyn/bincore:
//   dotnet $R/csc.dll -nullable -out:oracle.dll CSharpOracle.cs -r:$R/Microsoft.CodeAnalysis{,.CSharp}.dll \
//       $(printf -- '-r:%s ' $DOTNET_ROOT/packs/Microsoft.NETCore.App.Ref/*/ref/*/*.dll)
//   cp $R/Microsoft.CodeAnalysis{,.CSharp}.dll . && cp $R/csc.runtimeconfig.json oracle.runtimeconfig.json
//   dotnet oracle.dll FOLDER NAME.json.gz
using System;
using System.Collections.Generic;
using System.IO;
using System.IO.Compression;
using System.Linq;
using System.Text.Json;
using System.Text.RegularExpressions;
using System.Xml.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

var root = Path.GetFullPath(args[0]).TrimEnd('/');
var projects = new Projects(root);
var models = projects.All.SelectMany(c => c.SyntaxTrees.Where(t => t.FilePath != "").Select(t => c.GetSemanticModel(t)))
    .DistinctBy(model => model.SyntaxTree.FilePath).ToList();
var rows = new[] { "functions", "calls", "external", "unknown", "overrides", "files", "indirect" }
    .ToDictionary(key => key, _ => new List<object>());
var indexes = new Dictionary<(string, int, bool), int>();

foreach (var model in models)
    foreach (var node in model.SyntaxTree.GetRoot().DescendantNodes()) Declare(model, node);
foreach (var model in models)
{
    rows["files"].Add(PathOf(model.SyntaxTree));
    foreach (var node in model.SyntaxTree.GetRoot().DescendantNodes()) Resolve(model, node);
    foreach (var inactive in model.SyntaxTree.GetRoot().DescendantTrivia().Where(t => t.IsKind(SyntaxKind.DisabledTextTrivia)))
        foreach (Match word in Regex.Matches(inactive.ToString(), @"\w+"))
            rows["unknown"].Add(Row(model.SyntaxTree, inactive.SpanStart + word.Index, word.Value));
}
var truth = rows.ToDictionary(pair => pair.Key, object (pair) => pair.Value);
truth["name"] = Path.GetFileName(root);
truth["language"] = "csharp";
truth["oracle"] = $"Roslyn {typeof(CSharpCompilation).Assembly.GetName().Version}";
using var output = new GZipStream(File.Create(args[1]), CompressionLevel.Optimal);
JsonSerializer.Serialize(output, truth);

string PathOf(SyntaxTree tree) => Path.GetRelativePath(root, tree.FilePath).Replace('\\', '/');
int Line(SyntaxTree tree, int position) => tree.GetText().Lines.IndexOf(position) + 1;
object[] Row(SyntaxTree tree, int position, object what) => [PathOf(tree), Line(tree, position), what];

(string, int, bool)? Key(ISymbol? symbol)
{
    if (symbol is IMethodSymbol method) symbol = (method.ReducedFrom ?? method).OriginalDefinition;
    if (symbol is IMethodSymbol { PartialImplementationPart: { } body }) symbol = body;
    var place = symbol is null or { IsImplicitlyDeclared: true } ? null : symbol.Locations.FirstOrDefault(l => l.IsInSource);
    return place is null ? null : (place.SourceTree!.FilePath, place.SourceSpan.Start, symbol is IMethodSymbol);
}

int? IndexOf(ISymbol? symbol) => Key(symbol) is { } key && indexes.TryGetValue(key, out var index) ? index : null;

void Declare(SemanticModel model, SyntaxNode node)
{
    var symbol = node switch
    {
        BaseMethodDeclarationSyntax or BasePropertyDeclarationSyntax or LocalFunctionStatementSyntax => model.GetDeclaredSymbol(node),
        ParameterListSyntax { Parent: TypeDeclarationSyntax type } => model.GetDeclaredSymbol(type)!.InstanceConstructors
            .FirstOrDefault(each => each.DeclaringSyntaxReferences.Any(place => place.GetSyntax() == type)),
        _ => null,
    };
    if (symbol is null or IMethodSymbol { PartialImplementationPart: not null } || Key(symbol) is not { } key) return;
    var (tree, owner) = (node.SyntaxTree, symbol.ContainingType);
    var isConstructor = symbol is IMethodSymbol { MethodKind: MethodKind.Constructor };
    var name = isConstructor ? owner.Name : symbol.Name.Split('.')[^1];
    indexes[key] = rows["functions"].Count;
    rows["functions"].Add(new
    {
        path = PathOf(tree), name = $"{owner.ToDisplayString()}.{name}", @short = name,
        start = Line(tree, Math.Min(node.SpanStart, key.Item2)), line = Line(tree, key.Item2), end = Line(tree, node.Span.End - 1),
        constructor = isConstructor,
        class_line = isConstructor ? Line(tree, node.Ancestors().OfType<TypeDeclarationSyntax>().First().Identifier.SpanStart) : (int?)null,
        kind = isConstructor ? "constructor" : symbol.IsAbstract ? "signature" : "method",
    });
}

void Resolve(SemanticModel model, SyntaxNode node)
{
    switch (node)
    {
        case InvocationExpressionSyntax call: Record(model, call, LastName(call.Expression), call.ArgumentList); break;
        case ObjectCreationExpressionSyntax call: Record(model, call, LastName(call.Type), call.ArgumentList); break;
        case ImplicitObjectCreationExpressionSyntax call: Record(model, call, call.NewKeyword, call.ArgumentList); break;
        case ConstructorInitializerSyntax call: Record(model, call, call.ThisOrBaseKeyword, call.ArgumentList); break;
        case PrimaryConstructorBaseTypeSyntax call: Record(model, call, LastName(call.Type), call.ArgumentList); break;
        case AttributeSyntax call: Record(model, call, LastName(call.Name), null); break;
        case TypeDeclarationSyntax type: Overrides(model.GetDeclaredSymbol(type)!); break;
        case SimpleNameSyntax or ElementAccessExpressionSyntax or BinaryExpressionSyntax:
            var called = node.Parent is MemberAccessExpressionSyntax or MemberBindingExpressionSyntax ? node.Parent : node;
            var used = model.GetSymbolInfo(node).Symbol;
            var isCall = used is IMethodSymbol && called.Parent is InvocationExpressionSyntax or AttributeSyntax;
            if (!isCall && IndexOf(used) is { } index) rows["indirect"].Add(Row(node.SyntaxTree, node.Span.End - 1, index));
            break;
    }
}

SyntaxToken LastName(SyntaxNode node) => node switch
{
    SimpleNameSyntax name => name.Identifier,
    MemberAccessExpressionSyntax access => access.Name.Identifier,
    MemberBindingExpressionSyntax access => access.Name.Identifier,
    QualifiedNameSyntax name => name.Right.Identifier,
    _ => node.GetLastToken(),
};

void Record(SemanticModel model, SyntaxNode call, SyntaxToken name, ArgumentListSyntax? arguments)
{
    var target = model.GetSymbolInfo(call).Symbol;
    // With an argument of a missing type, the choice among overloads is a guess.
    var isGuess = target != null && arguments != null && target.ContainingType.GetMembers(target.Name).Length > 1
        && arguments.Arguments.Any(each => model.GetTypeInfo(each.Expression).Type is IErrorTypeSymbol);
    var written = target is IMethodSymbol { MethodKind: MethodKind.Constructor } ? target.ContainingType.Name : name.ValueText;
    var (kind, what) = isGuess || target is null ? ("unknown", written)
        : IndexOf(target) is { } index ? ("calls", (object)index) : ("external", written);
    rows[kind].Add(Row(call.SyntaxTree, name.SpanStart, what));
}

void Overrides(INamedTypeSymbol type)
{
    var pairs = type.AllInterfaces.SelectMany(each => each.GetMembers())
        .Select(required => (Member: type.FindImplementationForInterfaceMember(required), Base: (ISymbol?)required))
        .Concat(type.GetMembers().Select(member => ((ISymbol?)member, member switch
        {
            IMethodSymbol method => (ISymbol?)method.OverriddenMethod,
            IPropertySymbol property => property.OverriddenProperty,
            _ => null,
        })));
    foreach (var (member, overridden) in pairs)
        if (IndexOf(member) is { } own && IndexOf(overridden) is { } other && own != other) rows["overrides"].Add(new[] { own, other });
}

/// <summary>One compilation for each project, for the newest target, from what its files say without conditions.</summary>
class Projects
{
    static readonly string[] ImplicitUsings =
        ["System", "System.Collections.Generic", "System.IO", "System.Linq", "System.Net.Http", "System.Threading", "System.Threading.Tasks"];
    static readonly string[] WebUsings =
    [
        "System.Net.Http.Json", .. "Builder Hosting Http Routing".Split(' ').Select(each => $"Microsoft.AspNetCore.{each}"),
        .. "Configuration DependencyInjection Hosting Logging".Split(' ').Select(each => $"Microsoft.Extensions.{each}"),
    ];
    static readonly string[] Symbols =
    [
        "NET", "NETCOREAPP", .. "2_0 2_1 3_0 3_1".Split(' ').Select(each => $"NETCOREAPP{each}_OR_GREATER"),
        .. Enumerable.Range(5, 6).Select(each => $"NET{each}_0_OR_GREATER"),
    ];
    readonly Dictionary<string, (CSharpCompilation Compilation, HashSet<string> Needs)> compiled = [];
    readonly List<MetadataReference> standard;
    readonly string[] files;
    readonly string root;

    public Projects(string root)
    {
        var packs = Path.Combine(Path.GetDirectoryName(typeof(object).Assembly.Location)!, "../../../packs");
        standard = [.. Directory.GetFiles(packs, "*.dll", SearchOption.AllDirectories)
            .Where(each => each.Replace('\\', '/').Contains("/ref/net")).Select(each => MetadataReference.CreateFromFile(each))];
        (this.root, files) = (root, [.. Directory.GetFiles(root, "*.csproj", SearchOption.AllDirectories).Order()]);
    }

    public IEnumerable<CSharpCompilation> All => files.Select(each => Compile(each).Compilation);

    (CSharpCompilation Compilation, HashSet<string> Needs) Compile(string project)
    {
        if (compiled.TryGetValue(project, out var known)) return known;
        var folder = Path.GetDirectoryName(project)!;
        var settings = Directory.GetFiles(root, "Directory.Build.*", SearchOption.AllDirectories)
            .Where(each => Regex.IsMatch(each, "(props|targets)$") && project.StartsWith(Path.GetDirectoryName(each) + "/"))
            .Append(project).SelectMany(each => XDocument.Load(each).Descendants()).ToLookup(each => each.Name.LocalName);
        IEnumerable<string> Included(string item) => settings[item].Select(each => each.Attribute("Include")?.Value).OfType<string>()
            .Select(each => Path.GetFullPath(each.Replace('\\', '/'), folder));
        var needs = Included("ProjectReference").Where(each => each != project && files.Contains(each))
            .SelectMany(each => Compile(each).Needs.Append(each)).ToHashSet();
        var defined = settings["DefineConstants"].SelectMany(each => each.Value.Split(';')).Where(SyntaxFacts.IsValidIdentifier);
        var options = new CSharpParseOptions(LanguageVersion.Preview, preprocessorSymbols: [.. Symbols, .. defined]);
        var linked = Included("Compile").Where(each => Directory.Exists(Path.GetDirectoryName(each)))
            .SelectMany(each => Directory.GetFiles(Path.GetDirectoryName(each)!, Path.GetFileName(each)));
        var trees = Directory.GetFiles(folder, "*.cs", SearchOption.AllDirectories).Concat(linked).Distinct().Order()
            .Select(each => CSharpSyntaxTree.ParseText(File.ReadAllText(each), options, each));
        var usings = settings["Using"].Where(each => each.Attribute("Include") != null).Select(each =>
            (each.Attribute("Alias") is { } alias ? $"{alias.Value} = " : each.Attribute("Static") != null ? "static " : "")
            + each.Attribute("Include")!.Value);
        var isWeb = settings["Project"].Any(each => each.Attribute("Sdk")?.Value.EndsWith(".Web") == true);
        var generated = string.Concat(usings.Concat(ImplicitUsings).Concat(isWeb ? WebUsings : []).Select(each => $"global using {each};\n"))
            + string.Concat(files.Select(each => $"[assembly: System.Runtime.CompilerServices.InternalsVisibleTo(\"{Name(each)}\")]\n"));
        return compiled[project] = (CSharpCompilation.Create(
            Name(project), trees.Append(CSharpSyntaxTree.ParseText(generated, options)),
            [.. standard, .. needs.Select(each => Compile(each).Compilation.ToMetadataReference())],
            new CSharpCompilationOptions(OutputKind.DynamicallyLinkedLibrary, allowUnsafe: true)), needs);
    }

    // A name of its own for each, since projects in different folders may share one.
    string Name(string project) => $"Project{Array.IndexOf(files, project)}";
}
