# Writes OUTPUT, the source behind base/embedded.h, from FILES under ROOT.

set(entries "")
foreach(file IN LISTS FILES)
  file(READ ${file} text)
  file(RELATIVE_PATH name ${ROOT} ${file})
  string(APPEND entries "    {\"${name}\", R\"pmucheck(${text})pmucheck\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"base/embedded.h\"

const char* pmucheck::version() { return \"${VERSION}\"; }

const std::map<std::string_view, std::string_view>& pmucheck::embedded_files() {
  static const std::map<std::string_view, std::string_view> files = {
${entries}  };
  return files;
}
")
