import java.lang.reflect.*;
import java.util.*;
import java.util.stream.*;

/** Prints each named class as `opdoc show` declares it: its header and its public members, on one line. */
public class Reflect {
  public static void main(String[] args) throws Exception {
    for (String name : args) {
      Class<?> type = Class.forName(name);
      String interfaces = Arrays.stream(type.getGenericInterfaces()).map(each -> " implements " + each.getTypeName())
          .collect(Collectors.joining());
      List<String> lines = new ArrayList<>(List.of(Modifier.toString(type.getModifiers()) + " class " + type.getName()
          + variables(type.getTypeParameters()) + " extends " + type.getSuperclass().getName() + interfaces));
      for (Method method : type.getDeclaredMethods()) {
        if (Modifier.isPublic(method.getModifiers()) && !method.getName().matches("asOutput|iterator")) {
          String parameters = Arrays.stream(method.getParameters()).map(Reflect::parameter).collect(Collectors.joining(", "));
          lines.add(Modifier.toString(method.getModifiers() & Modifier.methodModifiers()) + " "
              + (variables(method.getTypeParameters()) + " ").stripLeading() + method.getGenericReturnType().getTypeName()
              + " " + method.getName() + "(" + parameters + ")");
        }
      }
      System.out.println(String.join(";", lines).replaceAll("\\w+\\$", "").replaceAll("\\b([a-z]+\\.)+(?=[A-Z])", ""));
    }
  }

  static String parameter(Parameter parameter) {
    String type = parameter.getParameterizedType().getTypeName();
    return (parameter.isVarArgs() ? type.replace("[]", "...") : type) + " " + parameter.getName();
  }

  static String variables(TypeVariable<?>[] variables) {
    return variables.length == 0 ? "" : Arrays.stream(variables)
        .map(each -> each.getName() + (each.getBounds()[0] == Object.class ? "" : " extends " + each.getBounds()[0].getTypeName()))
        .collect(Collectors.joining(", ", "<", ">"));
  }
}
