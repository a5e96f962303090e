"""Word, Excel and PowerPoint files, old and new, and their OpenDocument and RTF relatives."""
