# Reads a list of hosts as spreadsheets save it. csvdecode knows only commas, and stops at a BOM or a short row.

variable "file" {
  description = "A CSV file in UTF-8, of at most a million characters."
  type        = string

  validation {
    condition     = try(length(file(var.file)) <= 1000000, false)
    error_message = "${var.file} is missing, has more than a million characters, or is not UTF-8. In a spreadsheet, save it as \"CSV UTF-8\"."
  }
}

locals {
  required = ["name", "role", "bmc", "mac", "address"]
  optional = ["gateway", "vlan", "root_device", "bmc_username"]

  text = "${replace(trimprefix(file(var.file), "\uFEFF"), "/\r\n?/", "\n")}\n"

  # The separator is the one beside the heading "role".
  separator = try(coalesce(regex("(?im)([,;\t|])[ \"]*role[ \"]*(?:[,;\t|]|$)|^[ \"]*role[ \"]*([,;\t|])", local.text)...), ",")

  # A cell in quotes may hold separators, line breaks and doubled quotes. So each cell's end is first marked with \u001F.
  marked = replace(local.text, "/( *\"(?:[^\"]|\"\")*\" *|[^${local.separator}\n]*)([${local.separator}\n])/", "$1\u001F$2")
  records = [for record in split("\u001F\n", local.marked) : [
    for cell in split("\u001F${local.separator}", record) :
    trimspace(try(replace(regex("(?s)^ *\"(.*)\" *$", cell)[0], "\"\"", "\""), cell))
  ]]

  # Rows above the header, such as a title, are passed over. Rows are numbered as a spreadsheet shows them.
  header_index = try([for i, cells in local.records : i if contains([for cell in cells : lower(cell)], "role")][0], 0)
  header       = [for cell in local.records[local.header_index] : replace(lower(cell), "/[- ]+/", "_")]
  rows         = [for i, cells in local.records : { number = i + 1, cells = cells } if i > local.header_index && join("", cells) != ""]

  header_problems = concat(
    [for column in local.required : "the column ${column} is missing." if !contains(local.header, column)],
    [for column in distinct(compact(local.header)) : "the column ${column} is there twice." if length([for other in local.header : other if other == column]) > 1],
    # A misspelt root_device must not be passed over, or the wrong disk would be written.
    [for column in compact(local.header) : "the column ${jsonencode(column)} is none of ${join(", ", concat(local.required, local.optional))} and notes."
    if !contains(concat(local.required, local.optional, ["notes"]), column)],
  )

  problems = concat(
    [for problem in local.header_problems : "Row ${local.header_index + 1}: ${problem}"],
    # Such a row would leave the plan, and its host would be erased.
    [for i, cells in local.records : "Row ${i + 1}: this looks like a host, and is above the header." if i < local.header_index && length(compact(cells)) >= length(local.required)],
    [for row in local.rows : "Row ${row.number}: a cell seems to hold the next row. Look for a quote that is not closed."
    if anytrue([for i, cell in row.cells : can(regex("\n.*[0-9]/[0-9]", cell))])],
    [for row in local.rows : "Row ${row.number}: a cell is in a column that has no heading. If a cell holds a ${jsonencode(local.separator)}, put it in quotes."
    if length(local.header_problems) == 0 && anytrue([for i, cell in row.cells : cell != "" && try(local.header[i], "") == ""])],
  )
}

output "hosts" {
  description = "The rows, for the hosts of the module cluster."
  value = [for row in local.rows : merge(
    { for column in concat(local.required, local.optional) : column => try(row.cells[index(local.header, column)], "") },
    { row = row.number },
  )]

  precondition {
    condition     = length(local.problems) == 0
    error_message = "${var.file} cannot be read as a list of hosts.\n${join("\n", local.problems)}"
  }
}
