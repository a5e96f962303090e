"""Word, Excel and PowerPoint files, old and new, and their OpenDocument and RTF relatives.

word, word_styles, word_shapes, numbering      DOCX
old_word, old_word_*                           DOC
odt, rtf, their *_looks, converted             ODT and RTF, through anydoc
blocks                                         the paragraphs and tables of those three
workbook, workbook_styles, old_workbook        XLSX and XLS
sheets, cell_formats, conditions               what those two share
slides, scene                                  PPTX
package, drawings, paints                      what DOCX, XLSX and PPTX share
"""
