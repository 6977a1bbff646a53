// What runs in a file from "Save for offline".
