package pii

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

// In each text, what stands in {braces} must go, and all else must stay.
var otherLanguages = []string{
	"Dzień dobry, nazywam się {Anna} {Kowalska}. Mój numer to {601234567}, zamówienie nr 512345678.",
	"nazywam sie {jan} {nowak} i mam problem",
	"Z tej strony {Paweł} {Wiśniewski}. Paczka dla {Pawła} {Wiśniewskiego} nie doszła.",
	"Dziękuję, Pani {Anno}. Proszę podać PESEL: {44051401359} albo dowód osobisty {ABC 123456}.",
	"Moje hasło to {Zima2024!}, a stare hasło do konta było {Lato#23}. Hasło jest za krótkie.",
	"Mieszkam przy {ul. 3 Maja 12/4}, adres do faktury: {Długa 5}. Urodziłam się {9 marca 1985}.",
	"Oto moje dane: {44051401359}, tel. {22 123 45 67}, numer konta {61 1090 1014 0000 0712 1981 2874}",
	"Karta z końcówką {4821}. Kwota 1 250,00 zł, termin 12.03.2026.\nPozdrawiam,\n{Marek} {Zieliński}",
	"Hallo, ich heiße {Jürgen} {Müller}. Meine Handynummer ist {01712345678}, Bestellnummer 0301234567.",
	"Mein Name ist {Sabine} von {Arnim}, erreichbar unter {0171/2345678} oder {030 / 1234567}.",
	"Guten Tag Frau Dr. {Schäfer}, Ihr Passwort lautet {Sommer2024}. Ihre Kundennummer ist {K-884213}.",
	"Ich wohne in der {Berliner Straße 12a}, vorher {Lindenweg 5} und {Karl-Marx-Allee 3}.",
	"Ich bin am {9. März 1985} in Köln geboren. Ausweisnummer {L01X00T47}, Steuer-ID: {86 095 742 719}",
	"Ich bin Kunde seit 2019 und mein Passwort ist falsch. Rechnung 4711 vom 03.04.2026 über 1.299,00 €.",
	"Vorname: {Lena}\nNachname: {Vogt}\nGeburtsdatum: {09.03.1985}\nViele Grüße\n{Tobias}",
	"Hola, me llamo {María} {José} de la {Fuente} y mi contraseña es {Gato1234}. Pedido 612345678.",
	"Soy {Carlos} {Núñez}, mi DNI es {12345678A} y mi móvil es el {612 34 56 78}.",
	"Aquí va: {12345678Z} y {X1234567L}. Gracias, escríbanme al {712345678} por favor.",
	"mi contraseña es {girasol}, pero la clave es incorrecta",
	"Vivo en la {Calle de Alcalá, 45} y nací el {9 de marzo de 1985}. Tarjeta terminada en {4821}.",
	"Hola {Lucía}, su DNI {12.345.678-Z} consta. El importe es de 1.234,56 € y llega en 3 días.",
	"Bonjour, je m'appelle {Jean-Luc} {Moreau}. Mon portable est le {06 12 34 56 78}, commande 0612345679.",
	"Je suis née le {1er mars 1985}, j’habite au {12 bis, rue de la Paix}. Mon mot de passe est {Soleil2024}.",
	"Merci Mme {Lefèvre}. Votre numéro de sécurité sociale est le {2 85 03 75 116 001 42}.",
	"Je suis très déçu, mon mot de passe est expiré et le colis 612345678 est perdu.",
	"Buongiorno, mi chiamo {Giulia} {D'Amico}, il mio numero è {3331234567}. Ordine 3331234568.",
	"Sono {Marco} {Esposito}, {RSSMRA85T10A562S}, abito in {via Giuseppe Verdi 12}. La mia password è {Estate24}.",
	"Sono nato a Roma il {10 dicembre 1985}. Vorrei una risposta via email entro 3 giorni.",
	"Olá, meu nome é {João} da {Silva}, CPF {123.456.789-09}, celular {(11) 91234-5678}. Pedido 11912345679.",
	"Chamo-me {Inês} {Gonçalves}, o meu NIF é {123456789} e a minha senha é {Praia2024}.",
	"Moro na {Rua das Flores, 123} e nasci em {09/03/1985}. Quero falar pelo {912 345 678}.",
	"me llamo {pedro}, mi contraseña es {perrito} y no puedo entrar",
	"Zamówienie o numerze 601234567, a nie 48231, dojdzie w 3 dni. Hasło: {kotek}",
	"la mia password è {Sole2024x} #7",
	"la mia password è {Sole2024x} da ieri",
	"mi contraseña es {gatonegro} #12",
	"mi contraseña es {gatonegro} 🙂",
	"mi contraseña es demasiado corta",
	"mi contraseña es {gatonegro} desde ayer",
	"Mein Passwort ist {sonnenblume} seit gestern",
	"My password is {sunshine} please reset it",
	"my password is still not working",
	"my password is still {Hunter22x}, why",
	"my password was definitely {Hunter23x}",
	"minha senha eh {Flor@123}, obrigada",
	"mi contraseña sigue siendo {Gato991x}",
	"mein Passwort lautet wie folgt: {Mond4472}",
	"mon mot de passe est toujours {Chat9022}",
	"moje hasło to chyba {Zima2023x}",
	"I lost my password for order A123456, or my password, on iPhone15",
	"olvidé mi contraseña del pedido A123456",
	// English stays as it is.
	"Frying Pan Set, Soy Sauce Dark, Don Quixote, a handy 4158675309 tool, sent via Acme Post 3 times, Sr. Engineer",
	"Name: Field Jacket, item 3331234567, RFC 9110, the cap is 25000, Diamond Ring 2, 3 place settings",
	"At 5 pm EST on 2026-08-17T17:01:23.294000Z, <ul> item 3331234567",
}

var braced = regexp.MustCompile(`\{(.*?)\}`)

func TestOtherLanguages(t *testing.T) {
	for _, marked := range otherLanguages {
		got := redacted(braced.ReplaceAllString(marked, "$1"), "")
		for _, private := range braced.FindAllStringSubmatch(marked, -1) {
			for part := range strings.FieldsSeq(private[1]) {
				if len(part) > 4 && strings.Contains(got, part) || strings.Contains(got, private[1]) {
					t.Errorf("%q is still in %q", part, got)
				}
			}
		}
		kept := braced.Split(marked, -1)
		for i := range kept {
			kept[i] = regexp.QuoteMeta(kept[i])
		}
		if !regexp.MustCompile(`^` + strings.Join(kept, `.+`) + `$`).MatchString(got) {
			t.Errorf("%q\nlost more than its values: %q", marked, got)
		}
	}
}

func TestFieldsInOtherLanguages(t *testing.T) {
	fields := `{"imię": "Zofia", "nachname": "Vogt", "numer_telefonu": "111222333", "fechaDeNacimiento": "1985-03-09",
		"senha": "girassol", "cliente": {"nombre": "Lucía", "email": "x1@b.example"}, "producto": {"nombre": "Camiseta"}}`
	got := redacted("Zofia, Vogt, 111222333, 1985-03-09, girassol, Lucía, Camiseta", fields)
	if want := "Tovin, Quilla, 025550101, 1970-01-01, xxxxxxxa, Zelby, Camiseta"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEveryListIsRead(t *testing.T) {
	others := strings.Fields("regions common name_keys street_ends copulas fillers conjunctions particles " +
		"not_values everyday_names endings")
	for _, l := range loadLexicon().languages {
		for list := range l.lists {
			if readers[list] == nil && labelKinds[list] == "" && !slices.Contains(others, list) {
				t.Errorf("nothing reads the list %q", list)
			}
		}
	}
}
